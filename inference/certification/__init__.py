"""Guarantee an accuracy with few of an expert's answers. See docs/explanation/certification.md.

The guarantee rests on `betting`, and on `run` drawing tasks with the probabilities that it states.
`error_rates` and `plan` only affect how many checks it takes.
"""
