"""The public estimators. They take and return names, whereas the engine works with numbers."""
