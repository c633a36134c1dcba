"""Models that give one answer for each patient."""
