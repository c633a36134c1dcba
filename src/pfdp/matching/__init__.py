"""Matches whole images: two with each other, a patch with an image, and copies among many."""
