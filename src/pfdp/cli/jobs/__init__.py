"""Runs work over many files, and writes its rows."""
