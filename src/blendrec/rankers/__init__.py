"""Lists: what to recommend to each user, which items are alike, and how good the lists are."""
