"""A batch's HTML report."""
