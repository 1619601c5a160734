"""Seeded value noise."""

import math


def speckle(x: int, y: int, seed: int = 0) -> float:
    """A number in 0..1 that depends only on its arguments."""
    bits = (x * 0x27D4EB2D + y * 0x165667B1 + seed * 0x9E3779B1) & 0xFFFFFFFF
    bits = ((bits ^ bits >> 15) * 0x85EBCA6B) & 0xFFFFFFFF
    bits = ((bits ^ bits >> 13) * 0xC2B2AE35) & 0xFFFFFFFF
    return (bits ^ bits >> 16) / 2**32


def smoothstep(low: float, high: float, value: float) -> float:
    t = min(max((value - low) / (high - low), 0.0), 1.0)
    return t * t * (3 - 2 * t)


def noise(x: float, y: float, seed: int = 0) -> float:
    """Smooth noise in -1..1, with features about one unit across."""
    column, row = math.floor(x), math.floor(y)
    u, v = smoothstep(0, 1, x - column), smoothstep(0, 1, y - row)
    near = speckle(column, row, seed) * (1 - u) + speckle(column + 1, row, seed) * u
    far = speckle(column, row + 1, seed) * (1 - u) + speckle(column + 1, row + 1, seed) * u
    return 2 * (near * (1 - v) + far * v) - 1


def fractal(x: float, y: float, seed: int = 0, octaves: int = 3) -> float:
    """Layers of noise, each half the size and strength of the last."""
    return sum(noise(x * 2**n, y * 2**n, seed + n) / 2 ** (n + 1) for n in range(octaves))
