"""The job that keeps a project's model up with its labels."""
