"""The gold of a grounding run: for each row a box, a polygon or no target."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .boxes import EDGE_TOLERANCE, contain, distance, rescale


@dataclass(frozen=True)
class Regions:
    # (n, 4) as xyxy: the box, the box around the polygon, or NaN where there is no target.
    bounds: np.ndarray
    # Row -> its (k, 2) corners.
    polygons: Mapping[int, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.bounds)

    @cached_property
    def no_target(self) -> np.ndarray:
        return np.isnan(self.bounds[:, 0])

    def contains(self, points: np.ndarray) -> np.ndarray:
        """A box's edges are inside. Of a polygon's, the left and top ones are, by OSWorld-G's even-odd rule."""
        inside = contain(self.bounds, points)
        if self.polygons:
            rows, start, end = self._edges
            # The nudge keeps a point on an edge on one side of it, whatever the scale has done to its last digits.
            nudged = points[rows] * (1 + EDGE_TOLERANCE)
            spans = (start[:, 1] > nudged[:, 1]) != (end[:, 1] > nudged[:, 1])
            rows, start, end, nudged = rows[spans], start[spans], end[spans], nudged[spans]
            share = (nudged[:, 1] - start[:, 1]) / (end[:, 1] - start[:, 1])
            crossed = rows[nudged[:, 0] < start[:, 0] + share * (end[:, 0] - start[:, 0])]
            own = list(self.polygons)
            inside[own] = np.bincount(crossed, minlength=len(self))[own] % 2 == 1
        return inside

    def on_edge(self, points: np.ndarray) -> np.ndarray:
        """Of points that the regions contain: whether each lies on the outline."""
        on_edge = np.zeros(len(points), dtype=bool)
        for axis in (0, 1):
            on_edge |= points[:, axis] * (1 - EDGE_TOLERANCE) <= self.bounds[:, axis]
            on_edge |= points[:, axis] * (1 + EDGE_TOLERANCE) >= self.bounds[:, axis + 2]
        if self.polygons:
            rows = list(self.polygons)
            on_edge[rows] = self.distance(points)[rows] <= EDGE_TOLERANCE * np.abs(points[rows]).max(axis=1)
        return on_edge

    def distance(self, points: np.ndarray) -> np.ndarray:
        """From each point outside its region to the nearest point of it."""
        gaps = distance(self.bounds, points)
        if self.polygons:
            rows, start, end = self._edges
            along, towards = end - start, points[rows] - start
            share = (towards * along).sum(axis=1) / np.maximum(np.square(along).sum(axis=1), 1e-300)
            gaps[list(self.polygons)] = np.nan
            np.fmin.at(gaps, rows, np.hypot(*(towards - share.clip(0, 1)[:, None] * along).T))
        return gaps

    def outline(self, row: int) -> list[float] | None:
        """A polygon's corners as x, y, x, y...; None for a row of another shape."""
        return self.polygons[row].ravel().tolist() if row in self.polygons else None

    def take(self, rows: slice | np.ndarray) -> "Regions":
        kept = enumerate(np.arange(len(self))[rows].tolist() if self.polygons else ())
        return Regions(self.bounds[rows], {new: self.polygons[old] for new, old in kept if old in self.polygons})

    def rescaled(self, source: float | np.ndarray, target: float | np.ndarray) -> "Regions":
        sources, targets = (np.broadcast_to(extent, (len(self), 2)) for extent in (source, target))
        polygons = {row: rescale(corners, sources[row], targets[row]) for row, corners in self.polygons.items()}
        return Regions(rescale(self.bounds, source, target), polygons)

    @cached_property
    def _edges(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Of all polygons: each edge's row, its start and its end."""
        shapes = list(self.polygons.values())
        rows = np.repeat(list(self.polygons), list(map(len, shapes)))
        return rows, np.vstack(shapes), np.vstack([np.roll(corners, -1, axis=0) for corners in shapes])
