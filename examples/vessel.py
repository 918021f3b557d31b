"""Writes vessel.stl, the inside of the reactor in vessel.yaml, in millimetres."""

import math
import struct
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

Point = tuple[float, float, float]
Triangle = tuple[Point, Point, Point]

LENGTH = 160.0
RADIUS = 20.0
NOZZLE_AT = 20.0  # from the nearer end
NOZZLE_RADIUS = 12.0
NOZZLE_TOP = 40.0  # from the axis
AROUND = 32  # facets of the shell
HOLE = 4  # facets from a nozzle's middle to the rim of its hole in the shell
PITCH = 4.0  # of those facets along the axis


def on_shell(x: float, turn: int) -> Point:
    angle = 2 * math.pi * (turn % AROUND) / AROUND
    return (x, RADIUS * math.cos(angle), RADIUS * math.sin(angle))


def band(first: list[Point], second: list[Point]) -> Iterator[Triangle]:
    for (a, b), (c, d) in zip(pairwise(first), pairwise(second), strict=True):
        yield (a, b, d)
        yield (a, d, c)


def fan(rim: list[Point], middle: Point) -> Iterator[Triangle]:
    return ((a, b, middle) for a, b in pairwise(rim))


def shell() -> Iterator[Triangle]:
    """One half, with its end cap and a square hole."""
    ring = range(AROUND + 1)
    beside_hole = range(HOLE, AROUND - HOLE + 1)
    stations = [NOZZLE_AT + PITCH * k for k in range(-HOLE, HOLE + 1)]
    yield from fan([on_shell(0, turn) for turn in reversed(ring)], (0, 0, 0))
    for start, end in pairwise([0, *stations, LENGTH / 2]):
        turns = beside_hole if start in stations[:-1] else ring
        yield from band([on_shell(start, k) for k in turns], [on_shell(end, k) for k in turns])


def nozzle() -> Iterator[Triangle]:
    """From the hole's rim to a round foot on the shell, and up to a flat cap."""
    side = range(-HOLE, HOLE)
    square = [(HOLE, -k) for k in side] + [(-k, -HOLE) for k in side]
    square += [(-i, -j) for i, j in square] + square[:1]
    rim = [on_shell(NOZZLE_AT + PITCH * i, j) for i, j in square]
    foot: list[Point] = []
    for i, j in square:
        scale = NOZZLE_RADIUS / math.hypot(i, j)
        foot.append((NOZZLE_AT + scale * i, math.sqrt(RADIUS**2 - (scale * j) ** 2), scale * j))
    top = [(x, NOZZLE_TOP, z) for x, _, z in foot]
    yield from band(rim, foot)
    yield from band(foot, top)
    yield from fan(top, (NOZZLE_AT, NOZZLE_TOP, 0))


def main() -> None:
    half = [*shell(), *nozzle()]
    turned = [[(LENGTH - x, -y, z) for x, y, z in triangle] for triangle in half]
    with Path(__file__).with_suffix(".stl").open("wb") as file:
        file.write(struct.pack("<80sI", b"UV reactor, in mm", 2 * len(half)))
        for triangle in [*half, *turned]:
            # Rounding makes the halves' shared corners equal. Readers work out the normals.
            corners = [round(value, 4) + 0.0 for point in triangle for value in point]
            file.write(struct.pack("<12x9f2x", *corners))


if __name__ == "__main__":
    main()
