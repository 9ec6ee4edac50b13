"""Video files, photos and numbered pictures in."""
