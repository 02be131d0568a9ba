"""Reading text: its n-grams as features, and a screen for texts that would fool a model."""
