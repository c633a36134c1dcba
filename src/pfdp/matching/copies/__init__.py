"""Finds crops, mirrors and recompressed copies among many images."""
