"""Data sets, training recipes and evaluation."""
