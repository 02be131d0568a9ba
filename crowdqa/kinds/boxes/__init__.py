"""Labelled rectangles on the task's picture."""
