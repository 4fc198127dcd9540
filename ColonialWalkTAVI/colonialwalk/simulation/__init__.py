"""Contrast CT with known answers."""
