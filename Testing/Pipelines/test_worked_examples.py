import bone_strength
import ftle
import numpy as np
import pytest
from bridge import image, output, points_of, source
from paraview import simple
from phantoms import plate_and_rod, solid
from plates_and_rods import rods_and_plates


def test_each_time_step_equals_a_fresh_run(tmp_path):
    animated = ftle.ridges_of(ftle.time_series(tmp_path, 4, 81))
    seen = set()
    for frame in (0, 2, 1, 3, 0):
        animated.UpdatePipeline(frame)
        found = points_of(animated.GetClientSideObject().GetOutputDataObject(0))
        alone = simple.XMLImageDataReader(FileName=[str(tmp_path / f"ftle_{frame:03}.vti")])
        assert len(found) > 50
        assert np.array_equal(found, points_of(output(ftle.ridges_of(alone))))
        seen.add(found.tobytes())
    assert len(seen) == 4


@pytest.mark.parametrize("name", ["DimensionAwareRidges", "MedialAxis"])
def test_the_shares_of_a_plate_and_a_rod(name):
    to_plate, to_rod = plate_and_rod()
    given = source(image(np.maximum(solid(to_plate, 2), solid(to_rod, 3))))
    scales = {} if name == "MedialAxis" else {"Scale": 1, "NumberOfScales": 6}
    rods, plates = rods_and_plates(getattr(simple, name)(given, **scales))
    assert (rods.thickness, plates.thickness) == pytest.approx((6, 4), rel=0.15)
    assert rods.volume / plates.volume == pytest.approx(np.pi * 9 * 44 / (64 * 64 * 4), rel=0.25)


def test_the_strength_of_parallel_columns():
    """A quarter of the section carries a uniform strain."""
    columns = np.tile(np.pad(np.ones((4, 4)), 2), (12, 2, 2))
    found = bone_strength.compress(source(image(columns, [0.5] * 3)), 0.5, 1e4)
    assert found.apparent_modulus == pytest.approx(2500, rel=1e-5)
    assert found.failure_load == pytest.approx(0.007 * 1e4 * 16, rel=1e-4)
