"""An estimator for each kind of question. docs/explanation/kinds.md explains the models.

Start with `protocol`, which says what every estimator does. The kinds are `choice`, `multi`,
`rating`, `slider`, `pair` and `text`. `ranking` orders the items that pairs compare.

A multi-select weighs the forms in `two_coin` and `yes_no`, and a rating weighs those in `opinion`
and `ordinal`. `two_forms` does that for both. `messages` fits every model that is not DARE.
"""
