"""Results and evaluations as pages and tables for people."""
