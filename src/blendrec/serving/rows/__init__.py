"""The ratings or events that a model holds: those of its fit, and those that have come since."""
