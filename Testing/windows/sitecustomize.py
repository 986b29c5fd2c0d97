"""Run at the start of every Python under Wine, to make up for what Wine 8 lacks."""

import _winapi
import sys

del _winapi.CopyFile2  # shutil then copies by itself
sys.modules["_wmi"] = None  # platform then asks the registry
