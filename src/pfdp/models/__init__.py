"""Decisions, the model file and screening."""
