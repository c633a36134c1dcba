"""Picks the build for this processor and splits work over threads."""
