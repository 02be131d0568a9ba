"""This package has moved to `inference.kinds`, and one import of it remains."""
