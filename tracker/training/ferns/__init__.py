"""Training of `ferns`."""
