"""Scores of predictions and lists. Nothing here fits anything."""
