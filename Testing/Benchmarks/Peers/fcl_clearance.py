"""FCL's distances between the parts that its broad phase finds near. usage: IN CLEARANCE OUT"""

import sys
import time
from typing import Any

import fcl
import numpy as np

clearance, meshes = float(sys.argv[2]), []
for corners in np.load(sys.argv[1]).values():
    points, number = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    meshes.append((points.astype(float), number.reshape(-1, 3)))

start = time.perf_counter()
parts, boxes, index_at = [], [], {}
for index, (points, triangles) in enumerate(meshes):
    model = fcl.BVHModel()
    model.beginModel(len(triangles), len(points))
    model.addSubModel(points, triangles)
    model.endModel()
    parts.append(fcl.CollisionObject(model))
    # The broad phase has no margin of its own, so it gets the parts' bounds, widened.
    lower, upper = points.min(axis=0), points.max(axis=0)
    place = fcl.Transform((lower + upper) / 2)
    boxes.append(fcl.CollisionObject(fcl.Box(*(upper - lower + clearance)), place))
    index_at[boxes[-1].getTranslation().tobytes()] = index
built = time.perf_counter()
rows: list[tuple[int, int, float]] = []


def measure(one: Any, other: Any, _: None) -> bool:
    a, b = sorted(index_at[each.getTranslation().tobytes()] for each in (one, other))
    # A result that starts at the clearance prunes whatever is farther.
    result = fcl.DistanceResult()
    result.min_distance = clearance
    distance = fcl.distance(parts[a], parts[b], fcl.DistanceRequest(True), result)
    if distance < clearance:
        rows.append((a, b, max(distance, 0)))
    return False


manager = fcl.DynamicAABBTreeCollisionManager()
manager.registerObjects(boxes)
manager.setup()
manager.collide(None, measure)
print("seconds", time.perf_counter() - start)
print("building", built - start)
np.save(sys.argv[3], np.array(rows))
