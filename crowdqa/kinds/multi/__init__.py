"""Any number of picks from a list of choices."""
