"""Irises, gaze and expression, from two small nets that work beside any landmark model."""
