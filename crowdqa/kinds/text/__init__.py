"""Free text, from which nothing is inferred."""
