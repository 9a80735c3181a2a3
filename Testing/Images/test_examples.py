"""Compares the examples' pictures with Data/Baselines. To accept a picture, copy it from
build/Testing/Pictures, after looking at it."""

import os
from pathlib import Path

import pytest
from baselines import MOST_CHANGED_PIXELS, changed_pixels
from examples import EXAMPLES
from pictures import Picture

PICTURES = Path(os.environ["ARETE_BUILD_DIR"]) / "Testing" / "Pictures"
SIZE = (400, 300)

# A mistake that each picture must reveal.
MISTAKES = {
    "ridges": {"Dimension": "Surfaces"},
    "medial_axis": {"Dimension": "Curves"},
    "parameterization": {"Tolerance": 0.02},
    "elasticity": {"PoissonRatio": 0.45},
    "boxes": {"Padding": 0.01},
    "meshes": {"thickness": 0.4},
}


def drawn(name, suffix="", **mistake):
    picture = Picture(SIZE, legends=False)
    outcome = EXAMPLES[name](picture, **mistake)
    PICTURES.mkdir(parents=True, exist_ok=True)
    picture.save(PICTURES / f"{name}{suffix}.png", outcome.eye, outcome.up)
    return PICTURES / f"{name}{suffix}.png"


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_picture_matches_its_baseline(name):
    assert changed_pixels(drawn(name), name) <= MOST_CHANGED_PIXELS


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_wrong_result_does_not_match(name):
    assert changed_pixels(drawn(name, "-wrong", **MISTAKES[name]), name) > MOST_CHANGED_PIXELS
