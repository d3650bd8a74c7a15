"""What several ranker families use."""
