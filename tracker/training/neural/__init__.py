"""What the trainers of nets share. It needs PyTorch."""
