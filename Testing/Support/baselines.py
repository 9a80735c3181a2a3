"""Compares pictures with Data/Baselines. ParaView's own comparison misses the tests' mistakes."""

from pathlib import Path

import numpy as np
from bridge import array, output
from demo import read
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter, minimum_filter

BASELINES = Path(__file__).resolve().parents[2] / "Data" / "Baselines"
MOST_CHANGED_PIXELS = 60


def pixels(path: Path) -> NDArray:
    picture = output(read(path))
    width, height, _ = picture.GetDimensions()
    return array(picture, "PNGImage").reshape(height, width, -1)[..., :3].astype(int)


def changed_pixels(path: Path, baseline: str) -> int:
    """Pixels outside the range of the other picture's neighbours: edges may move by one."""
    pair = pixels(path), pixels(BASELINES / f"{baseline}.png")
    outside = [
        np.maximum(a - maximum_filter(b, (3, 3, 1)), minimum_filter(b, (3, 3, 1)) - a)
        for a, b in (pair, pair[::-1])
    ]
    return np.count_nonzero(np.max(outside, axis=(0, 3)) > 12)
