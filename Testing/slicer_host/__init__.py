"""A stand-in for desktop Slicer, so that the extension runs where Slicer cannot.

The scene, the logics, `slicer.util` and the slice pipeline are Slicer's own, from slicer-core.
The application, PythonQt, and the CTK and qMRML widgets are imitated, as strictly as is known.
"""

import os

# Read when the application and the first render window are made.
os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ.setdefault("VTK_DEFAULT_OPENGL_WINDOW", "vtkEGLRenderWindow")
