"""Models' predictions, and the sources that they come from."""
