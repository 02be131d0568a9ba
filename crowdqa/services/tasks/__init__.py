"""A project's tasks: adding and editing them, and their gold and files."""
