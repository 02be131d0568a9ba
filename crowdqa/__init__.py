"""Better answers from fewer crowd labels."""
