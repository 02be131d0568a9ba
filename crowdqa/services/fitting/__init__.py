"""The job that keeps a project's results up with its labels.

`job` runs it. A `workspace` reads labels into one model for each question. `consensus_rows` turns
the models' findings into rows, with the help of `closing` and `review_reasons`, and `publish`
writes those rows.
"""
