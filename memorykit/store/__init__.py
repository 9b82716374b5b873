"""Files on disk: find them, read them, and change them by plan."""
