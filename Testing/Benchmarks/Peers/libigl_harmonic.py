"""libigl's harmonic map onto a circle. usage: libigl_harmonic.py MESH.npz UV.npy"""

import sys
import time

import igl
import numpy as np

mesh = np.load(sys.argv[1])
points, triangles = mesh["points"], mesh["triangles"]
start = time.perf_counter()
border = igl.boundary_loop(triangles)
uv = igl.harmonic(points, triangles, border, igl.map_vertices_to_circle(points, border), 1)
print("seconds", time.perf_counter() - start)
np.save(sys.argv[2], uv)
