"""The learner, which turns labelled texts or vectors into a model that answers for the rest.

`project.learn` is what a site and a replay call. docs/explanation/learner.md has the method.
"""
