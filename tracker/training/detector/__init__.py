"""Training of the face detector. It needs PyTorch."""
