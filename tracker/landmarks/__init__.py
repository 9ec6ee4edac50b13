"""Landmark models: a picture and a box, or the last points, to 68 points."""
