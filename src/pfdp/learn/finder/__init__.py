"""Learns a finder from close-ups of a subject and pictures of other things."""
