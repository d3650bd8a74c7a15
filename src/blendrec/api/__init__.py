"""The workflow's steps in memory, for notebooks. Nothing is cached, and nothing is written."""
