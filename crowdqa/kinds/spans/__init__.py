"""Labelled stretches of the task's text."""
