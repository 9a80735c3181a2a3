"""xatlas with its defaults, for 1024 texels with a padding of 2. usage: xatlas_atlas.py IN OUT"""

import sys
import time

import numpy as np
import xatlas

mesh = np.load(sys.argv[1])
atlas, packing = xatlas.Atlas(), xatlas.PackOptions()
packing.resolution, packing.padding = 1024, 2
# It ignores triangles below a fixed area, so a small model must be enlarged.
points = mesh["points"] - mesh["points"].mean(axis=0)
points *= 1000 / np.ptp(points, axis=0).max()
start = time.perf_counter()
atlas.add_mesh(points.astype(np.float32), mesh["triangles"].astype(np.uint32))
atlas.generate(pack_options=packing)
print("seconds", time.perf_counter() - start)
print("charts", atlas.chart_count)
original, triangles, uv = atlas[0]
np.savez(sys.argv[2], points=mesh["points"][original], triangles=triangles, uv=uv)
