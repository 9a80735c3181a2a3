"""Each pair within a cutoff once. usage: IN vesin|cKDTree CUTOFF PERIOD OUT"""

import sys
import time

import numpy as np
import vesin
from scipy.spatial import cKDTree

centres, cutoff, period = np.load(sys.argv[1]), float(sys.argv[3]), float(sys.argv[4])
start = time.perf_counter()
if sys.argv[2] == "vesin":
    # With distances, as Arete gives gaps, and without a copy of the result.
    lists = vesin.NeighborList(cutoff=cutoff, full_list=False)
    first, second, _ = lists.compute(centres, np.eye(3) * period, period > 0, "ijd", copy=False)
else:
    tree = cKDTree(centres, balanced_tree=False, compact_nodes=False, boxsize=period or None)
    first, second = tree.query_pairs(cutoff, output_type="ndarray").T
print("seconds", time.perf_counter() - start)
first, second = first.astype(np.int64), second.astype(np.int64)
(np.minimum(first, second) << 32 | np.maximum(first, second)).tofile(sys.argv[5])
