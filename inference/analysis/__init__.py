"""Statistics about a consensus: agreement, the evidence behind it, and what random checks show."""
