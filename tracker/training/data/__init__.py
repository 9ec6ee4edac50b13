"""Labelled faces and scenery, as read from disk."""
