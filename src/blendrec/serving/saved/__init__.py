"""A recommender on disk: schema.yaml says what is kept, and `folder` keeps it whole."""
