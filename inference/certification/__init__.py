"""Guarantee an accuracy with few of an expert's answers. See docs/explanation/certification.md.

The guarantee rests on `betting`, on `run` drawing tasks with the probabilities that it states, and
on `attempts` sharing the risk. `error_rates` and `plan` only affect how many checks it takes.
"""
