"""Deciding which label to buy next and when to stop, from a fitted engine or its stored state."""
