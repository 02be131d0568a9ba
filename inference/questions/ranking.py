"""This module has moved to `inference.kinds.ranking`."""

from ..kinds.ranking import Standing

__all__ = ["Standing"]
