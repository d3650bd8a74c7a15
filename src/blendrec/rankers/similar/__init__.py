"""Similar items: by shared users, by partial correlations and by features."""
