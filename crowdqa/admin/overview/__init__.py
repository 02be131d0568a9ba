"""The cards of a project's overview. Each is a function here, and a template of the same name."""
