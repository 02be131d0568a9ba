"""Read what known tools export. Each module recognises one tool by its whole signature."""
