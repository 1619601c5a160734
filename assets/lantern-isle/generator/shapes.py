"""A small modelling kit: faceted solids that are moved, turned and added together."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from colours import WHITE, Colour, shade

Vec = tuple[float, float, float]
Quat = tuple[float, float, float, float]


def add(a: Vec, b: Vec) -> Vec:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


def sub(a: Vec, b: Vec) -> Vec:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def times(a: Vec, factor: float) -> Vec:
    return (a[0] * factor, a[1] * factor, a[2] * factor)


def lerp(a: Vec, b: Vec, t: float) -> Vec:
    return add(a, times(sub(b, a), t))


def cross(a: Vec, b: Vec) -> Vec:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def unit(a: Vec) -> Vec:
    return times(a, 1 / math.hypot(*a))


def turn(pitch: float = 0, yaw: float = 0, roll: float = 0) -> Quat:
    """A roll about Z, then a pitch about X, then a yaw about Y, in degrees."""
    (sx, cx), (sy, cy), (sz, cz) = ((math.sin(a * math.pi / 360), math.cos(a * math.pi / 360)) for a in (pitch, yaw, roll))
    return (
        cy * sx * cz + sy * cx * sz,
        sy * cx * cz - cy * sx * sz,
        cy * cx * sz - sy * sx * cz,
        cy * cx * cz + sy * sx * sz,
    )


def rotate(rotation: Quat, point: Vec) -> Vec:
    axis = rotation[:3]
    twice = times(cross(axis, point), 2)
    return add(add(point, times(twice, rotation[3])), cross(axis, twice))


@dataclass(frozen=True)
class Face:
    """A convex polygon, anticlockwise from outside."""

    points: tuple[Vec, ...]
    colour: Colour
    material: str = "Painted"
    uvs: tuple[tuple[float, float], ...] = ()

    def normal(self) -> Vec:
        total: Vec = (0, 0, 0)
        for a, b in zip(self.points, self.points[1:] + self.points[:1]):
            total = add(total, cross(a, b))
        return unit(total)


@dataclass(frozen=True)
class Shape:
    faces: tuple[Face, ...] = ()

    def __add__(self, other: Shape) -> Shape:
        return Shape(self.faces + other.faces)

    def warped(self, move: Callable[[Vec], Vec]) -> Shape:
        return Shape(tuple(replace(face, points=tuple(map(move, face.points))) for face in self.faces))

    def at(self, x: float, y: float, z: float) -> Shape:
        return self.warped(lambda point: add(point, (x, y, z)))

    def turned(self, pitch: float = 0, yaw: float = 0, roll: float = 0) -> Shape:
        rotation = turn(pitch, yaw, roll)
        return self.warped(lambda point: rotate(rotation, point))

    def scaled(self, x: float, y: float, z: float) -> Shape:
        return self.warped(lambda point: (point[0] * x, point[1] * y, point[2] * z))

    def paired(self) -> Shape:
        """This shape and its mirror image across X."""
        mirrored = self.scaled(-1, 1, 1).faces
        return self + Shape(tuple(replace(face, points=face.points[::-1], uvs=face.uvs[::-1]) for face in mirrored))

    def around(self, count: int) -> Shape:
        """Copies spread evenly about Y."""
        return union(self.turned(yaw=360 * n / count) for n in range(count))

    def made_of(self, material: str) -> Shape:
        return Shape(tuple(replace(face, material=material) for face in self.faces))

    def mottled(self, amount: float, seed: int = 0) -> Shape:
        """Makes each face a little lighter or darker."""
        dice = random.Random(seed)
        return Shape(tuple(replace(f, colour=shade(f.colour, 1 - amount * dice.random())) for f in self.faces))


def union(shapes: Iterable[Shape]) -> Shape:
    return Shape(tuple(face for shape in shapes for face in shape.faces))


def lathe(profile: Sequence[tuple[float, float]], sides: int, colour: Colour = WHITE) -> Shape:
    """Spins (radius, height) points, listed from the bottom, about Y. A radius of zero closes an end."""
    angles = [math.tau * (n + 0.5) / sides for n in range(sides + 1)]
    faces = []
    for ring, (low, high) in enumerate(zip(profile, profile[1:])):
        for side in range(sides):
            corners = [(low, side, ring), (low, side + 1, ring), (high, side + 1, ring + 1), (high, side, ring + 1)]
            if high[0] == 0:
                del corners[3]
            elif low[0] == 0:
                del corners[0]
            points = tuple((r * math.sin(angles[n]), y, r * math.cos(angles[n])) for (r, y), n, _ in corners)
            uvs = tuple((0.5, 1 - row / (len(profile) - 1)) for _, _, row in corners)
            faces.append(Face(points, colour, uvs=uvs))
    return Shape(tuple(faces))


def column(radius: float, height: float, colour: Colour, sides: int = 8, taper: float = 1) -> Shape:
    """Stands on the origin. A taper of zero makes a cone."""
    top = [(radius * taper, height)] if taper else []
    return lathe([(0, 0), (radius, 0), *top, (0, height)], sides, colour)


def box(width: float, height: float, depth: float, colour: Colour = WHITE) -> Shape:
    """Stands on the origin."""
    x, z = width / 2, depth / 2
    low = ((-x, 0.0, z), (x, 0.0, z), (x, 0.0, -z), (-x, 0.0, -z))
    high = tuple((point[0], height, point[2]) for point in low)
    walls = [(low[n - 1], low[n], high[n], high[n - 1]) for n in range(4)]
    return Shape(tuple(Face(points, colour) for points in (*walls, high, low[::-1])))


def ball(radius: float, colour: Colour = WHITE, sides: int = 10, rings: int = 6) -> Shape:
    """Centred on the origin."""
    middle = [(radius * math.sin(math.pi * n / rings), -radius * math.cos(math.pi * n / rings)) for n in range(1, rings)]
    return lathe([(0, -radius), *middle, (0, radius)], sides, colour)


def beam(start: Vec, end: Vec, radius: float, colour: Colour, sides: int = 4, taper: float = 1) -> Shape:
    x, y, z = sub(end, start)
    pitch, yaw = math.degrees(math.atan2(math.hypot(x, z), y)), math.degrees(math.atan2(x, z))
    length = math.hypot(x, y, z)
    return lathe([(radius, 0), (radius * taper, length)], sides, colour).turned(pitch, yaw).at(*start)


def lump(radius: float, colour: Colour, seed: int, roughness: float = 0.14) -> Shape:
    """An uneven ball of 32 triangles, for rocks and foliage. Lighter on top."""
    dice = random.Random(seed)
    moved: dict[Vec, Vec] = {}

    def surface(point: Vec) -> Vec:
        if point not in moved:
            moved[point] = times(unit(point), radius * (1 + dice.uniform(-roughness, roughness)))
        return moved[point]

    faces = []
    for x in (-1, 1):
        for y in (-1, 1):
            for z in (-1, 1):
                a: Vec = (x, 0, 0)
                b, c = ((0, y, 0), (0, 0, z))[:: x * y * z]
                ab, bc, ca = add(a, b), add(b, c), add(c, a)
                for corners in ((a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca)):
                    points = tuple(map(surface, corners))
                    faces.append(Face(points, shade(colour, 0.85 + 0.05 * sum(p[1] for p in points) / radius)))
    return Shape(tuple(faces)).turned(dice.uniform(-25, 25), dice.uniform(0, 90)).mottled(0.12, seed)


def roof(width: float, depth: float, height: float, colour: Colour) -> Shape:
    """A hipped roof with flared eaves, standing on the origin."""
    profile = [(0, 0.0), (0.95, 0.0), (1.0, 0.1), (0.66, 0.26), (0.36, 0.56), (0.12, 1.0), (0, 1.0)]
    return lathe(profile, 4, colour).scaled(width / math.sqrt(2), height, depth / math.sqrt(2))
