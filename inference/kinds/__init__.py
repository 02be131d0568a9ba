"""An estimator for each kind of question. docs/explanation/kinds.md has the models.

Start with `protocol`, which says what every estimator does. The kinds are `choice`, `multi`,
`rating`, `slider` and `pair`. `ranking` orders the items that pairs compare.
"""
