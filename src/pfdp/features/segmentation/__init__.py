"""Finds the parts of an eye or a tongue, and measures them."""
