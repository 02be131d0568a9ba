"""A rating on a few ordered choices."""
