"""A project's questions and guidelines, and editing them while people work."""
