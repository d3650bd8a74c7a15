"""The recommender that users hold, by their own ids, and its saved form."""
