"""The DARE model itself, with its priors, its state, and inference by expectation propagation."""
