"""Finds a subject in a photo."""
