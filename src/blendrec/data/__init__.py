"""Ids, splits and indexed ratings: all that a fit may see."""
