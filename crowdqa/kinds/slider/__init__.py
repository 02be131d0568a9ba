"""A rating anywhere on a scale of numbers."""
