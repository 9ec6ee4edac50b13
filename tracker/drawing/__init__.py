"""The overlay: what is drawn on a picture."""
