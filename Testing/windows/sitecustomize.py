"""Run at the start of every Python under Wine, to make up for where Wine 8 differs from Windows."""

import _winapi
import sys
import time
from functools import partial

del _winapi.CopyFile2  # shutil then copies by itself
sys.modules["_wmi"] = None  # platform then asks the registry

# Windows' clock moves in ticks. Dask waits for five equal readings, which Wine's finer clock never gives.
time.time = partial(lambda read: round(read(), 3), time.time)
