"""The evidence at the tip of a Euclidean norm, which is a corner whose u is a vector.

Its multiplier is a vector too, of length at most 1. All else is as for any corner.
"""

from typing import Any

import numpy as np

from ..choices import MAXIMIZE, Array
from ..limits import ROUNDING, TINY
from .corners import Rounded
from .descent import KICK


class Blunted(Rounded):
    """The formula with the tips of its norms rounded too. Their vectors lie along the last axis."""

    def __init__(self, objective: Any, gradient: Any, *inputs: Any) -> None:
        super().__init__(objective, gradient, *inputs)
        for each in self.objective, self.gradient:
            each.__globals__.update(magnitude=self.magnitude, directions=self.directions)
        self.cones: dict[int, Any] = {}  # By the place of its call, the longest u that is near 0.
        self.sags: dict[int, Any] = {}  # in the last evaluation
        self.spared = (0, 0)  # a call, counted from 1, and the element that it leaves as it is

    def vector(self, parts: Any, axis: Any) -> Any:
        self.cones.setdefault(len(self.seen), 0.0)
        if axis is None:
            return np.concatenate(parts, axis=None)
        rows = [np.asarray(part) if axis else np.asarray(part)[..., None] for part in parts]
        if any(row.shape[:-1] != rows[0].shape[:-1] for row in rows):
            shape = np.broadcast_shapes(*(row.shape[:-1] for row in rows))
            rows = [np.broadcast_to(row, (*shape, row.shape[-1])) for row in rows]
        return np.concatenate(rows, axis=-1)

    def sizes(self, u: Any) -> Any:
        return np.sqrt(np.einsum("...i,...i", u, u))[..., None]

    def sign(self, u: Any) -> Any:
        if len(self.seen) not in self.cones:
            return super().sign(u)
        multiplier, width = self.corners[len(self.seen)] if self.corners else (0, 0)
        self.seen.append(u)
        shifted = u + width * multiplier
        return shifted / np.maximum(self.sizes(shifted), width + TINY)

    def sag(self, u: Any) -> Any:
        if len(self.seen) in self.cones:
            m = self.sign(u)
            multiplier, width = self.corners[len(self.seen) - 1] if self.corners else (m, 0)
            sag = self.sizes(u) - (m * u - width / 2 * (m - multiplier) ** 2).sum(-1, keepdims=True)
            sag = np.where(width > 0, np.maximum(sag, 0), 0)
        else:
            sag = super().sag(u)
        if len(self.seen) == self.spared[0]:
            sag = np.array(sag)
            sag.flat[self.spared[1]] = 0
        self.sags[len(self.seen)] = sag
        return sag

    def magnitude(self, *parts: Any, axis: Any = ()) -> Any:
        u = self.vector(parts, axis)
        return (self.sizes(u) - self.sag(u))[..., 0][()]

    def directions(self, *parts: Any, axis: Any = ()) -> list[Any]:
        m, shares = self.sign(self.vector(parts, axis)), []
        for part in parts:
            count = np.size(part) if axis is None else part.shape[-1] if axis else 1
            share, m = m[..., :count], m[..., count:]
            shares.append(
                share.reshape(np.shape(part) if axis is None else share.shape)
                if axis != ()
                else share[..., 0]
            )
        return shares

    def open(self, x: Array, around: list[Array], softness: float) -> bool:
        """The elements of a norm's u share one width."""
        super().open(x, [*around, x], softness)  # With x last, its u is what has been seen.
        near: Any = False
        for k, (u, (multiplier, width)) in enumerate(zip(self.seen, self.corners)):
            if k in self.cones:
                width = self.sizes(width) + TINY
                change = self.cones[k] = KICK * width / softness
                shifted = u + KICK * change
                self.corners[k] = shifted / np.maximum(self.sizes(shifted), change), width
            near |= np.any(self.sizes(u) < change if k in self.cones else np.abs(multiplier) < 1)
        return bool(near)

    def widen(self, by: float) -> None:
        self.corners = [(multiplier, width * by) for multiplier, width in self.corners]

    def sharpen(self, x: Array) -> None:
        """Leave each norm as it is that is clear of its tip. Rounded, it would curve too little."""
        self.evaluate(x)
        for k, near in self.cones.items():
            multiplier, width = self.corners[k]
            self.corners[k] = multiplier, np.where(self.sizes(self.seen[k]) > near, 0, width)

    def lies_under(self, x: Array) -> bool:
        """Does rounding lower f at each corner by itself? In a sum, one could hide another."""
        self.slope(x)
        before, self.sags = self.seen, {}

        def height(call: int, element: Any) -> float:
            self.seen, self.spared = before.copy(), (call, element)
            f, self.spared = float(self.objective(x, *self.given)), (0, 0)
            return -f if MAXIMIZE else f

        f = height(0, 0)
        sagging = [(k, e) for k, sag in self.sags.items() for e in np.flatnonzero(sag)]
        return all(height(*each) >= f - ROUNDING * abs(f) for each in sagging)
