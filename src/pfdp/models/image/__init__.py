"""Models that give one answer for each image."""
