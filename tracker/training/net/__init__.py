"""Training of `default`, whose method is `learned`. It needs PyTorch."""
