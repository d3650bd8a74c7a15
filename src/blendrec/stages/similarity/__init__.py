"""How alike any two users, or any two items, are."""
