"""Finding the eight landmarks and measuring the aortic root."""
