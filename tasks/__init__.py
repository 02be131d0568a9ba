"""The Celery application of a standalone site: `celery -A tasks worker`, and `beat`."""

from .celery import app

__all__ = ["app"]
