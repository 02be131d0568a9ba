"""Models that learn to classify and grade text. docs/text.md is the guide."""
