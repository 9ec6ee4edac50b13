"""`lear track` and `lear draw`: from inputs to finished files, here or on a cluster."""
