"""Runs the CalculiX job in a folder on every core, reading and writing included."""

import os
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "Support"))

import calculix

start = time.perf_counter()
moved = calculix.run_job(Path(sys.argv[1]), len(os.sched_getaffinity(0)))
print("seconds", time.perf_counter() - start)
moved.tofile(Path(sys.argv[1]) / "calculix")
