"""Compares the examples' pictures with Data/Baselines. To accept a picture, copy it from
build/Testing/Pictures, after looking at it."""

import os
from pathlib import Path

import numpy as np
import pytest
from bridge import array, output
from demo import read
from examples import EXAMPLES
from pictures import Picture
from scipy import ndimage

BASELINES = Path(__file__).resolve().parents[2] / "Data" / "Baselines"
PICTURES = Path(os.environ["ARETE_BUILD_DIR"]) / "Testing" / "Pictures"
SIZE = (400, 300)
MOST_CHANGED_PIXELS = 60

# A mistake that each picture must reveal.
MISTAKES = {
    "ridges": {"Dimension": "Surfaces"},
    "medial_axis": {"Dimension": "Curves"},
    "parameterization": {"Tolerance": 0.02},
    "elasticity": {"PoissonRatio": 0.45},
    "boxes": {"Padding": 0.01},
    "meshes": {"thickness": 0.4},
}


def pixels(path):
    return array(output(read(path)), "PNGImage").reshape(SIZE[1], SIZE[0], -1)[..., :3].astype(int)


def changed_pixels(name, suffix="", **mistake):
    """Pixels outside the range of the other picture's neighbours: edges may move by one."""
    picture = Picture(SIZE, legends=False)
    outcome = EXAMPLES[name](picture, **mistake)
    PICTURES.mkdir(parents=True, exist_ok=True)
    picture.save(PICTURES / f"{name}{suffix}.png", outcome.eye, outcome.up)
    pair = pixels(PICTURES / f"{name}{suffix}.png"), pixels(BASELINES / f"{name}.png")
    outside = [
        np.maximum(
            a - ndimage.maximum_filter(b, (3, 3, 1)), ndimage.minimum_filter(b, (3, 3, 1)) - a
        )
        for a, b in (pair, pair[::-1])
    ]
    return np.count_nonzero(np.max(outside, axis=(0, 3)) > 12)


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_picture_matches_its_baseline(name):
    assert changed_pixels(name) <= MOST_CHANGED_PIXELS


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_wrong_result_does_not_match(name):
    assert changed_pixels(name, "-wrong", **MISTAKES[name]) > MOST_CHANGED_PIXELS
