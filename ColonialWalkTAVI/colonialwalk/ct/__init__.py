"""Reading scans, their geometry, resampling and the contrast level."""
