"""The capture loop that files and live sources share, and `track_file` on top of it."""
