"""Trains the signature: a small net that copies a face recognition teacher, on FairFace alone."""
