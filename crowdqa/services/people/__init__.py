"""A project's workers: how they join, qualify, visit, and are paused or merged."""
