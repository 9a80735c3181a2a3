"""A scan is a scan in whatever class of data it comes."""

import numpy as np
import pytest
from bars import assert_stretched_evenly, pulled
from bridge import add_array, array, field, image, output, points_of, source
from checks import LOG, real
from paraview import simple
from scipy.ndimage import gaussian_filter
from scipy.spatial.transform import Rotation
from stock_answers import data_sets, result_field, size_of, through
from stock_pipelines import transformed
from vtkmodules.vtkCommonDataModel import vtkRectilinearGrid
from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter

Z, Y, X = np.indices((13, 15, 24))
ROD = np.hypot(Y - 7, Z - 6) < 3.5
GREY = np.where(ROD, 180, 30).astype(np.uint8)


def scan(values=GREY):
    return source(image(values, origin=[0, 0, 0]))


def tiles(given, shared):
    """Neighbours have `shared` layers of points in common."""
    along = [(0, 9 + shared), (10, 23)], [(0, 6 + shared), (7, 14)]
    return [simple.ExtractSubset(given, VOI=[*x, *y, 0, 12]) for x in along[0] for y in along[1]]


def rectilinear():
    grid, points = vtkRectilinearGrid(), output(scan())
    grid.SetDimensions(points.GetDimensions())
    for axis, count in zip("XYZ", points.GetDimensions(), strict=True):
        coordinates = getattr(grid, f"Get{axis}Coordinates")().NewInstance()
        for i in range(count):
            coordinates.InsertNextValue(i)
        getattr(grid, f"Set{axis}Coordinates")(coordinates)
    grid.GetPointData().ShallowCopy(points.GetPointData())
    return source(grid)


FORMS = {
    "moved": lambda: transformed(scan(), Translate=[100.3, -7, 2]),
    "turned about its axis": lambda: transformed(scan(), Rotate=[37, 0, 0]),
    "rectilinear": rectilinear,
    "turned and merged": lambda: simple.MergeBlocks(
        simple.GroupDatasets(Input=[transformed(scan(), Rotate=[37, 0, 0], Translate=[9, 8, 7])])
    ),
    "merged and turned": lambda: transformed(
        simple.MergeBlocks(simple.GroupDatasets(Input=[scan()])), Rotate=[37, 0, 0]
    ),
    "moved and redistributed": lambda: simple.RedistributeDataSet(
        transformed(scan(), Translate=[1, 2, 3]), NumberOfPartitions=4
    ),
    "tiles that abut": lambda: simple.GroupDatasets(Input=tiles(scan(), 0)),
    "tiles that share a layer": lambda: simple.GroupDatasets(Input=tiles(scan(), 1)),
    "tiles that overlap": lambda: simple.GroupDatasets(Input=tiles(scan(), 3)[::-1]),
    "moved tiles": lambda: transformed(
        simple.GroupDatasets(Input=tiles(scan(), 1)), Translate=[5, 5, 5]
    ),
    "beside a table and an empty block": lambda: simple.GroupDatasets(
        Input=[
            simple.Histogram(scan(), SelectInputArray="Value"),
            simple.ProgrammableSource(),
            scan(),
        ]
    ),
    "in colour": lambda: scan(np.stack([GREY, 255 - GREY // 4, GREY], axis=-1)),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_rod_is_the_solid(form):
    volume = result_field(pulled(FORMS[form]()), "SolidVolume")
    assert volume == pytest.approx(ROD.sum(), rel=1e-5)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["MedialAxis", "DimensionAwareRidges"])
def test_the_centre_line_is_that_of_the_image(name, form):
    expected, found = (output(getattr(simple, name)(each), 2) for each in (scan(), FORMS[form]()))
    assert array(expected, "Length").sum() > 12
    for column in ("Length", "Area", "MeanRadius"):
        assert array(found, column) == pytest.approx(array(expected, column), rel=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_a_turned_scan_has_its_axis_where_the_rod_is(seed):
    angles = np.random.RandomState(seed).uniform(-180, 180, 3)
    turn = Rotation.from_euler("ZXY", angles[[2, 0, 1]], degrees=True)
    axis = output(simple.MedialAxis(transformed(scan(), Rotate=list(angles))))
    assert abs(turn.inv().apply(points_of(axis))[:, 1:] - [7, 6]).max() < 0.5


def test_results_return_to_the_tiles():
    solved = pulled(FORMS["tiles that share a layer"]())
    for tile in data_sets(output(solved)):
        x0, x1, y0, y1, _, _ = tile.GetExtent()
        own = np.s_[:, y0 : y1 + 1, x0 : x1 + 1]
        expected = (1e-3 * (X + 0.5) * ROD)[own].ravel()
        assert array(tile, "Displacement")[:, 0] == pytest.approx(expected, abs=1e-6)


def test_tiles_have_no_faces_between_them():
    given = FORMS["tiles that share a layer"]()
    assert output(simple.MeshIntersections(given), 1).GetNumberOfRows() == 0
    faces = output(simple.HarmonicParameterization(given))
    assert size_of(faces, "Area") == pytest.approx(2 * (23 * 14 + 14 * 12 + 12 * 23))


def test_a_smooth_field_on_a_lattice_is_a_mesh_until_a_threshold_is_set():
    ramp = transformed(scan(1.0 * Y + 0.1 * Z), Scale=[2, 1, 1])
    assert_stretched_evenly(pulled(ramp), 46 * 14 * 12)
    volume = field(output(pulled(ramp, Threshold=7.05)), "SolidVolume")
    assert volume == 2 * np.count_nonzero(Y + 0.1 * Z >= 7.05)


def counts_as_scan(given, resolution=16):
    moved = transformed(given, Translate=[1, 2, 3])
    axis = simple.MedialAxis(moved, Resolution=resolution)
    return output(axis).GetFieldData().HasArray("AppliedThreshold")


@pytest.mark.parametrize("n", [*range(2, 13), 16, 30])
def test_no_wavelet_counts_as_a_scan(n):
    for extent in ([0, n] * 3, [-n, n] * 3, [0, 12 * n, 0, 2, 0, 4]):
        assert not counts_as_scan(simple.Wavelet(WholeExtent=extent), extent[1] + 8), extent


@pytest.mark.parametrize("n", [4, 10, 16, 30])
def test_no_smooth_field_counts_as_a_scan(n):
    z, y, x = np.indices((n, n, n)) / (n - 1)
    r = np.sqrt((x - 0.5) ** 2 + (y - 0.5) ** 2 + (z - 0.5) ** 2)
    for values in (x * y * z, np.exp(5 * x), np.exp(-10 * r**2), np.sin(6 * x), 1 / (0.1 + r)):
        assert not counts_as_scan(scan(values))


@pytest.mark.parametrize(("blur", "noise"), [(0, 0.2), (0.7, 0), (0.7, 0.1), (1.5, 0), (1.5, 0.03)])
def test_a_blurred_or_noisy_foam_counts_as_a_scan(blur, noise):
    z, y, x = np.indices((48, 48, 48)) / 4
    foam = np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x) > 0.6
    grain = np.random.RandomState(1).normal(0, noise, foam.shape)
    assert counts_as_scan(scan(gaussian_filter(1.0 * foam, blur) + grain))


@pytest.mark.parametrize(
    "name",
    ["volumes/headsq.nrrd", "volumes/carotid.vtk", "volumes/tooth.nhdr", "vessels/aorta.mha"],
)
def test_a_real_scan_counts_as_one(name):
    assert counts_as_scan(real(name))


def test_a_scan_whose_edges_were_averaged_counts_as_one():
    assert counts_as_scan(simple.PointDatatoCellData(scan()))


@pytest.mark.parametrize("origin", [[0, 20.5, 0], [0, 200, 200]])
def test_scans_that_make_no_image_together_keep_their_background(origin):
    both = simple.GroupDatasets(Input=[scan(), source(image(GREY, origin=origin))])
    corners = sum(ROD[z:, y:][:12, :14, 0] * 1 for z in (0, 1) for y in (0, 1))
    volume = result_field(pulled(both), "SolidVolume")
    assert 2 * 23 * (corners > 2).sum() <= round(volume) <= 2 * 23 * (corners >= 2).sum()


def bar_beside(y):
    """Of 23 by 3 by 3 and without arrays, off the scan's lattice."""
    bar = source(image(np.ones((4, 4, 24)), origin=[0, y + 0.3, 0.3]))
    return simple.Tetrahedralize(simple.PassArrays(bar, PointDataArrays=[]))


BESIDE = {"image": scan, "moved": lambda: transformed(scan(), Translate=[0, -1, 0])}


@pytest.mark.parametrize("form", BESIDE)
@pytest.mark.parametrize("settings", [{}, {"Threshold": 100}])
def test_of_a_scan_beside_a_mesh_only_the_scan_is_thresholded(form, settings):
    both = simple.GroupDatasets(Input=[bar_beside(20), BESIDE[form]()])
    solved = pulled(both, ElementOrder="Quadratic", **settings)
    threshold = result_field(solved, "AppliedThreshold")
    assert 30 < threshold <= 180
    grey = GREY[:, :, 0].astype(float)
    cells = (grey[1:, 1:] + grey[:-1, 1:] + grey[1:, :-1] + grey[:-1, :-1]) / 4 >= threshold
    assert result_field(solved, "SolidVolume") == pytest.approx(23 * (cells.sum() + 9))


def test_a_mesh_with_the_scalars_of_the_scan_beside_it_stays_whole():
    dark = simple.Calculator(bar_beside(20), Function="0", ResultArrayName="Value")
    groups = [simple.GroupDatasets(Input=[scan(), mesh]) for mesh in (dark, bar_beside(20))]
    volumes = [result_field(pulled(g, ElementOrder="Quadratic"), "SolidVolume") for g in groups]
    assert volumes[0] == pytest.approx(volumes[1])


@pytest.mark.parametrize("y", [20, 0], ids=["apart", "in the background"])
@pytest.mark.parametrize("first", [0, 1])
def test_a_scan_and_a_mesh_beside_it_have_an_axis_each(y, first):
    both = [bar_beside(y - 1), scan()]
    made = simple.MedialAxis(simple.GroupDatasets(Input=[both[first], both[1 - first]]))
    axis = output(made)
    assert field(axis, "AppliedScalars") == "Value"
    points = points_of(axis)
    gaps = np.array([np.hypot(*(points[:, 1:] - at).T) for at in ([7, 6], [y + 0.8, 1.8])])
    middle = abs(points[:, 0] - 11.5) < 6
    # The sheets of a square bar run into its edges.
    assert (gaps.min(axis=0)[middle] < np.array([1, 2.2])[gaps.argmin(axis=0)[middle]]).all()
    assert set(gaps.argmin(axis=0)[middle]) == {0, 1}


def test_what_is_transparent_is_no_part_of_a_picture():
    picture = np.stack([0 * GREY] * 3 + [255 * ROD.astype(np.uint8)], axis=-1)
    assert field(output(pulled(scan(picture))), "SolidVolume") == ROD.sum()


def test_without_active_scalars_the_first_array_is_taken():
    data = image(GREY)
    data.GetPointData().SetActiveScalars(None)
    add_array(data.GetPointData(), "Aaa", 1.0 * X.ravel())
    assert field(output(simple.MedialAxis(source(data))), "AppliedScalars") == "Value"


def test_hidden_samples_are_no_part_of_the_solid():
    data = image(np.where(Y > 12, 5000, GREY), origin=[0, 0, 0])
    add_array(
        data.GetPointData(), "vtkGhostType", 2 * ((Y > 12) | (Z > 6)).ravel().astype(np.uint8)
    )
    assert field(output(pulled(source(data))), "SolidVolume") == ROD[:7].sum()
    assert points_of(output(simple.MedialAxis(source(data))))[:, 2].max() < 6


@pytest.mark.parametrize(
    ("name", "area"), [("AMRGaussianPulseSource", 37.5), ("HierarchicalFractal", 6.25)]
)
def test_cells_under_a_finer_level_do_not_count(name, area):
    """A cube and a square of side 2.5."""
    faces = simple.HarmonicParameterization(getattr(simple, name)())
    faces = through(vtkCellSizeFilter(), output(faces))
    assert all("Repaired" in each for each in LOG.take())
    assert array(faces, "Area")[array(faces, "ChartId") >= 0].sum() == pytest.approx(area)


@pytest.mark.parametrize("angles", [[0, 0, 0], [30, 20, 10], [90, 0, 45]])
def test_a_slice_at_any_tilt_has_its_ridge(angles):
    sheet = simple.Plane(XResolution=60, YResolution=60)
    ring = simple.Calculator(sheet, Function="exp(-((mag(coords) - 0.3) / 0.03)^2)")
    found = points_of(output(simple.DimensionAwareRidges(transformed(ring, Rotate=angles))))
    assert np.linalg.norm(found, axis=1) == pytest.approx(np.full(len(found), 0.3), abs=0.01)
    assert len(found) > 60
