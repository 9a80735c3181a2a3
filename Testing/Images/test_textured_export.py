"""The exported files, read back by other code than wrote them, show the mesh's colours."""

import base64
import json

import numpy as np
import pytest
import textured_export
from bridge import array, output, points_of
from demo import read
from vtkmodules.util.numpy_support import vtk_to_numpy


def assert_painted(points, uv, png):
    """v runs upward."""
    texture = output(read(png))
    size = texture.GetDimensions()[0]
    column, row = np.minimum((uv * size).astype(int), size - 1).T
    seen = array(texture, "PNGImage").reshape(size, size, -1)[row, column, :3]
    assert seen == pytest.approx(128 + 127 * np.sin(points * [1, 1, 2]), abs=8)


@pytest.fixture
def stem(tmp_path):
    textured_export.export(textured_export.painted_torus(), "RGB", tmp_path / "model")
    return tmp_path / "model"


def test_the_obj_reopens_with_its_material(stem):
    mesh = output(read(stem.with_suffix(".obj")))
    library = stem.parent / mesh.GetFieldData().GetAbstractArray("MaterialLibraries").GetValue(0)
    png = stem.parent / library.read_text().split("map_Kd ")[1].strip()
    assert_painted(points_of(mesh), array(mesh, "baked"), png)


def test_the_gltf_reopens_with_its_texture(stem):
    scene = json.loads(stem.with_suffix(".gltf").read_text())

    def content(view):
        return base64.b64decode(
            scene["buffers"][scene["bufferViews"][view]["buffer"]]["uri"].split(",")[1]
        )

    attributes = scene["meshes"][0]["primitives"][0]["attributes"]
    points, uv = (
        np.frombuffer(
            content(scene["accessors"][attributes[name]]["bufferView"]), np.float32
        ).reshape(-1, width)
        for name, width in [("POSITION", 3), ("TEXCOORD_0", 2)]
    )
    png = stem.parent / "embedded.png"
    png.write_bytes(content(scene["images"][0]["bufferView"]))
    # In glTF, v runs downward.
    assert_painted(points, uv * [1, -1] + [0, 1], png)
    blocks = output(read(stem.with_suffix(".gltf"))).NewIterator()
    blocks.InitTraversal()
    assert np.array_equal(vtk_to_numpy(blocks.GetCurrentDataObject().GetPoints().GetData()), points)
