"""`lear evaluate`: scores and plots of a model on labelled faces."""
