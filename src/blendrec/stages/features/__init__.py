"""Features of users and items, from the tables that describe them."""
