"""Clean what was read, by merging spellings and removing repeats and missing values."""
