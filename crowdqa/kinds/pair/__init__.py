"""The better of two, or a tie."""
