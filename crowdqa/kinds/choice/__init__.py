"""One of several choices, which have no order."""
