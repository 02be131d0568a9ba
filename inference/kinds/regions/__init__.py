"""The estimator of spans in a text and of boxes on a picture, which are both called regions."""
