"""Image files, folders and label tables."""
