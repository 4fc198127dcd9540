"""Parts of panels. They hold their Qt widgets and subclass none."""
