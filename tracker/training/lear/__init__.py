"""What the two LEAR trainers share: modes, shape models and calibration."""
