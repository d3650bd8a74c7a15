"""Cached work that models share."""
