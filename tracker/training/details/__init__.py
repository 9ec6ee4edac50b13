"""Trains the eye net and the expression net. It needs PyTorch and MediaPipe."""
