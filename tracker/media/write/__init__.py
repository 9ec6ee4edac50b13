"""Video and its sound out."""
