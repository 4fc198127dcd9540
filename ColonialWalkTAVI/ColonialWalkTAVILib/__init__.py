"""The Slicer side of the extension. Only `valve` is particular to one module."""
