"""The commands that work on files alone, and the helpers for all commands. None needs Django."""
