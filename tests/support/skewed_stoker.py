"""`python skewed_stoker.py SECONDS ARGUMENTS` runs Stoker as on a machine whose clock is ahead."""

import runpy
import sys
import time

_skew, _time = float(sys.argv.pop(1)), time.time
time.time = lambda: _time() + _skew

runpy.run_module("stoker.app", run_name="__main__")
