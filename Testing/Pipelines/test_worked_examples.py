import bone_strength
import bracket
import ftle
import numpy as np
import pytest
from bridge import array, field, image, output, points_of, source
from checks import real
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


def test_the_bolts_of_the_bracket_carry_its_load():
    part = real("surfaces/42400-IDGH.stl")
    coarse, fine = (output(bracket.press(part, resolution)) for resolution in (90, 130))
    reactions = array(fine, "Reactions")
    assert reactions[:-1].sum(axis=0) == pytest.approx([0, 0, bracket.POUNDS], abs=1e-2)
    assert np.linalg.norm(reactions, axis=1).min() > 1
    assert field(coarse, "StrainEnergy") == pytest.approx(field(fine, "StrainEnergy"), rel=0.1)
    assert field(fine, "MaximumVonMisesLocation")[2] > 225.8  # in a flange
