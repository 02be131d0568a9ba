"""Write results to files. This package has the columns of each table, and a writer per format."""
