"""Fails if folders include each other in a cycle or against their layers, or if one is too full."""

import graphlib
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SUFFIXES = {".c", ".h", ".cxx", ".cu", ".cuh"}
MOST_FILES = 32
# A folder of the kernels may use those of earlier lines, and no others.
LAYERS = [
    ["Core"],
    ["Parallel"],
    ["Geometry", "Image"],
    ["Intersection", "Linear", "Skeleton"],
    ["Fem"],
    ["Ridges", "MedialAxis", "Parameterization", "Elasticity"],
    ["Api"],
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def faults_in(top: Path) -> list[str]:
    files = [path.relative_to(top) for path in top.rglob("*") if path.suffix in SUFFIXES]
    uses: dict[Path, set[Path]] = defaultdict(set)
    faults = [
        f"{folder} has {count} files: split it"
        for folder, count in Counter(path.parent for path in files).items()
        if count > MOST_FILES
    ]
    for path in files:
        for used in map(Path, re.findall(r'^#include "(.+)"', (top / path).read_text(), re.M)):
            if not (top / used).exists() or used.parent == path.parent:
                continue
            uses[path.parent].add(used.parent)
            own, other = path.parts[0], used.parts[0]
            if top.name == "Kernels" and own != other and DEPTH[other] >= DEPTH[own]:
                faults.append(f"{path} includes {used}, which is in no lower layer")
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as cycle:
        faults.append("a cycle: " + " is included by ".join(map(str, cycle.args[1])))
    return [f"{top.name}: {fault}" for fault in faults]


if __name__ == "__main__":
    sys.exit("\n".join(faults_in(ROOT / "Kernels") + faults_in(ROOT / "Filters")) or None)
