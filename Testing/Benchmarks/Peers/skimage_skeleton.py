"""scikit-image's 3D skeleton (Lee, Kashyap and Chu, 1994). Arguments: MASK.npy SKELETON.npy"""

import sys
import time

import numpy as np
from skimage.morphology import skeletonize

mask = np.load(sys.argv[1])
start = time.perf_counter()
skeleton = skeletonize(mask, method="lee")
print("seconds", time.perf_counter() - start)
np.save(sys.argv[2], skeleton)
