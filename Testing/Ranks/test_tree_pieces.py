"""SkeletonTree on several ranks, against that of one."""

import numpy as np
import pytest
from bridge import add_array, cell_array, polydata
from paraview.simple import SkeletonTree
from pieces import assert_same, assert_same_fields, at_points, both, layouts
from scipy.spatial import cKDTree


def network(lattice):
    """With loops and gaps. On a lattice, lengths tie as well."""
    random = np.random.default_rng(2)
    points = np.unique(random.integers(0, 8, (300, 3)), axis=0) + (not lattice) * random.random(3)
    points += (not lattice) * 0.2 * random.random(points.shape)
    data = polydata(points)
    data.SetLines(cell_array(cKDTree(points).query_pairs(1.1, output_type="ndarray")))
    if not lattice:
        add_array(data.GetPointData(), "Radius", random.random(len(points)))
    return data


@layouts((3, "scattered"), (3, "ghosts"))
@pytest.mark.parametrize("lattice", [False, True])
def test_the_tree_and_the_path_return_to_the_ranks(layout, lattice):
    whole, job = both(
        layout, lambda s: SkeletonTree(s, Target=[7, 7, 7], MaximumGap=5), network(lattice)
    )
    read = at_points("Distance", "BranchOrder", "Curvature", "NodeId", "ParentId")
    for port in range(2):
        assert_same(whole, job, read, 1e-12, port, repeats=True)
    assert_same_fields(whole, job, ["PathLength", "BrokenLoops"], 1e-12)
