"""The requester's side, on Django's stock admin."""

from . import labels, projects, tasks, tokens, workers

__all__ = ["labels", "projects", "tasks", "tokens", "workers"]
