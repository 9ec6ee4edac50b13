"""Aligned crops of faces and mouths, as arrays and as files."""
