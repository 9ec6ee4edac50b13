"""What cameras and scenes do to a face, for batches of NumPy arrays and of tensors alike."""
