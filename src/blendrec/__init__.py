"""Rating prediction and recommendation by blending collaborative-filtering models."""
