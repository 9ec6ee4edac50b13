"""New faces made from the labelled ones."""
