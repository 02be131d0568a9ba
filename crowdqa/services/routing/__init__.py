"""What it is worth to ask a worker or a model about a task, worked out from stored state."""
