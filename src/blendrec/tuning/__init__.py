"""Searching for settings with Optuna. What is searched, and on which rows, is the caller's."""
