"""Lids, lips, irises, gaze and expression, from three small nets beside any landmark model."""
