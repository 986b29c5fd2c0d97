"""Reading tumours from the MRML scene, and showing results in it."""
