# Stands for the packaging steps, which need a real Slicer build.
