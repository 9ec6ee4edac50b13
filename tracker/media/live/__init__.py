"""Cameras and network streams in."""
