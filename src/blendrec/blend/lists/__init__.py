"""The blend of rankers: their candidates, how it learns to order them, and the lists."""
