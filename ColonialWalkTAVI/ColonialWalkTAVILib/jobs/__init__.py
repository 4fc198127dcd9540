"""Running engine code in a child process. Imports neither slicer nor qt, which the child lacks."""
