"""A UV map of triangles, measured with numpy alone."""

from typing import Any

import numpy as np
from bridge import array, points_of, triangles_of
from scipy import sparse


class UvMap:
    def __init__(self, data: Any) -> None:
        self.data, self.points, self.triangles = data, points_of(data), triangles_of(data)
        self.uv = array(data, "UV").astype(float)
        corners, flat = self.points[self.triangles], self.uv[self.triangles]
        self.area = (
            np.linalg.norm(np.cross(*(corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)), axis=1) / 2
        )
        self.mapped = np.cross(*(flat[:, 1:] - flat[:, :1]).swapaxes(0, 1)) / 2
        self.chart = array(data, "ChartId")

    @property
    def flipped(self) -> int:
        return int(np.sum((self.mapped <= 0) & (self.area > 0)))

    @property
    def starved(self) -> float:
        """The share of the surface with less than a hundredth of its fair share of the texture."""
        share = self.area / self.area.sum()
        return float(share[np.abs(self.mapped) < 0.01 * share].sum())

    @property
    def seam_points(self) -> int:
        used = np.unique(self.triangles)
        return len(np.unique(np.hstack([self.points, self.uv])[used], axis=0)) - len(
            np.unique(self.points[used], axis=0)
        )

    def stretches(self) -> np.ndarray:
        """Of each edge."""
        ahead = np.roll(self.triangles, 1, axis=1)
        return np.linalg.norm(self.uv[ahead] - self.uv[self.triangles], axis=2) / np.linalg.norm(
            self.points[ahead] - self.points[self.triangles], axis=2
        )

    def pieces(self) -> int:
        """Connected by shared points."""
        links = sparse.coo_matrix(
            (
                np.ones(self.triangles.size),
                (self.triangles.ravel(), np.roll(self.triangles, 1, axis=1).ravel()),
            ),
            (len(self.points),) * 2,
        )
        return len(np.unique(sparse.csgraph.connected_components(links)[1][self.triangles]))

    def least_gap(self) -> float:
        """Between the bounding boxes of any two charts; negative if they overlap."""
        charts = [
            self.uv[self.triangles[self.chart == c]].reshape(-1, 2)
            for c in np.unique(self.chart[self.chart >= 0])
        ]
        lower, upper = (
            np.array([bound(uv, axis=0) for uv in charts]) for bound in (np.min, np.max)
        )
        gaps = (lower[:, None] - upper[None]).max(axis=2)
        gaps = np.maximum(gaps, gaps.T) + 9 * np.eye(len(charts))
        return float(gaps.min())

    def covered_twice(self, samples: int = 300) -> int:
        """How many random places lie inside more than one triangle."""
        flat = self.uv[self.triangles[self.area > 0]]
        edges = np.roll(flat, -1, axis=1) - flat
        places = np.random.default_rng(1).random((samples, 2))
        return sum(
            int(np.sum((np.cross(edges, place - flat) > 0).all(axis=1)) > 1) for place in places
        )
