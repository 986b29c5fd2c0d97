"""A stand-in for the Slicer application: Slicer's real libraries, and PyQt5 held to PythonQt's rules."""
