"""Aortic valve landmarks from one contrast CT. Research software, not a medical device."""

__version__ = "0.1.0"
