"""What a project has spent and who has seen what: its caps, its money, and when it ends."""
