"""Local Evidence Aggregated Regression with mode-specific models (Jaiswal et al., 2013)."""
