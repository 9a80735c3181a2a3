"""Every filter on every awkward input: the tidy input's answer, unless a refusal is listed."""

import re
from contextlib import nullcontext
from functools import cache

import numpy as np
import pytest
from answers import FILTERS
from awkward_inputs import AWKWARD, Case, grouped
from bridge import cell_array
from checks import assert_empty, assert_refused, one_message
from tidy_inputs import hexahedra, tidy
from vtkmodules import vtkCommonDataModel

# From a pattern of "filter/form/input" to one of the message.
REFUSED = {
    "coordinate": r"Point \d+ .* NaN or infinite. Correct",
    "(Ridges|Medial|Harmonic.*sheet|Elastic).*unused NaN": "Point 0 .* NaN or infinite. Correct",
    "(Medial.*scan|Elastic.*scan|cloud|MeshInter).*several": "one component.*Calculator",
    "Elastic.*grid/several": "ModulusArray must have 1 comp.*Calculator",
    "Elastic.*grid.* value": "modulus is .* correct ModulusArray",
    "cloud.* value": "EdgeLengthArray is .* at point 0. Correct",
    "MeshInter.* value": "PartArray is .* at cell 0. Choose",
}
WARNED = {"Elastic.*grid/vertices and lines": "3 cells .* were skipped"}
CASES = [
    f"{name}/{form}/{awkward}"
    for name, (_, _, forms) in FILTERS.items()
    for form in forms
    for awkward, (suited, _) in AWKWARD.items()
    if form in suited
]


def listed(table, which):
    return next((message for pattern, message in table.items() if re.search(pattern, which)), None)


def answer(name, form, case):
    make, read, _ = FILTERS[name]
    return read(case, make(case, form))


@cache
def tidy_answer(name, form):
    return answer(name, form, Case(tidy(form)))


@pytest.mark.parametrize("which", CASES)
def test_the_tidy_answer_or_a_clear_error(which):
    name, form, awkward = which.split("/")
    case = AWKWARD[awkward][1](form)
    if error := listed(REFUSED, which):
        return assert_refused(FILTERS[name][0](case, form), error)
    expected = answer(name, form, Case(case.tidy)) if case.tidy else tidy_answer(name, form)
    warning = listed(WARNED, which)
    with one_message("Warning", warning) if warning else nullcontext():
        found = answer(name, form, case)
    # Ridges break ties between samples by a few thousandths of the spacing, along the grid's axes.
    share = 1e-3 if name == "DimensionAwareRidges" else 1e-5
    assert found.keys() == expected.keys()
    for key, value in expected.items():
        wanted = np.asarray(value, float)
        close = pytest.approx(wanted, abs=share * abs(wanted).max())
        assert np.asarray(found[key], float) == close, " ".join(
            str((key, found[key], value)).split()
        )


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("form", ["image", "surface", "grid"])
def test_blocks_that_are_null_or_empty_give_empty_output(name, form):
    assert_empty(FILTERS[name][0](Case(grouped(None, tidy(form).NewInstance())), form))


@pytest.mark.parametrize(
    ("kind", "count"),
    [("TETRA", 3), ("HEXAHEDRON", 7), ("WEDGE", 8), ("QUADRATIC_TETRA", 4), ("VOXEL", 1)],
)
@pytest.mark.parametrize(
    "name", [name for name in FILTERS if name not in ("BoundaryCondition", "BoxIntersections")]
)
def test_cells_with_a_wrong_number_of_points_are_refused(name, kind, count):
    data = tidy("grid")
    cells = np.array(hexahedra())[:, [0, 1, 4, 2, 3, 5, 6, 7][:count]]
    data.SetCells(getattr(vtkCommonDataModel, f"VTK_{kind}"), cell_array(cells))
    assert_refused(FILTERS[name][0](Case(data), "grid"), f"{count} points, and its type needs")
