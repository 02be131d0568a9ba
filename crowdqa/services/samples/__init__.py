"""Drawing random samples of the results, and reading what their checks show.

Answering a check is in `review`, because the answer becomes gold.
"""
