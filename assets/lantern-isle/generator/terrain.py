"""The island's blocks. North is -Z, and a block's top is half a metre above its coordinate."""

import math
from enum import IntEnum
from itertools import product

from noise import fractal, noise, speckle


class Block(IntEnum):
    """The soft blocks come first: `scripts/digger.rhai` digs types up to `SAND`."""

    AIR = 0
    GRASS = 1
    MOSS = 2
    EARTH = 3
    SAND = 4
    ROCK = 5
    PATH = 6
    BRICK = 7
    OLD_BRICK = 8
    PLANKS = 9
    HEDGE = 10
    TILES = 11


SEA_LEVEL = 3.1
# The top block of each terrace.
BEACH, MEADOW, COURT, SUMMIT = 3, 4, 7, 11
SPAN = range(-50, 50)

PATHS = [
    [(0, 34), (0, -33)],
    [(-4, 27), (9, 27)],
    [(-27, 7), (26, 7)],
]
# West, east, north and south edges of the meadow that stays level whatever the coastline does.
LEVEL_GROUND = [(-15, 15, 24, 30), (-27, 26, 5, 9), (-23, -11, -3, 6), (-2, 2, 22, 34)]
# Centre, radius and top block.
HILLS = [(-19, -22, 12, 15), (20, -19, 11, 13), (-12, -35, 7, 17), (13, -33, 7, 15), (22, -6, 6, 8), (-22, 21, 5, 6)]
# Centre and radius.
ISLETS = [(43, 7, 5.6), (-37, 7, 3.6), (31, 29, 3.5), (-33, 27, 2.8), (37, -20, 3.4), (-38, -14, 3.0)]


class Terrain:
    def __init__(self) -> None:
        self.blocks: dict[tuple[int, int, int], Block] = {}
        heights = {(x, z): _height(x, z) for x, z in product(SPAN, SPAN)}
        for (x, z), height in heights.items():
            if height >= BEACH:
                self._stack(x, z, height)
        self._build_ruins()

    def top(self, x: float, z: float) -> tuple[float, Block]:
        """The height and kind of the ground at a place; the sea is `AIR`."""
        for y in range(30, 0, -1):
            if block := self.blocks.get((round(x), y, round(z))):
                return y + 0.5, block
        return SEA_LEVEL, Block.AIR

    def _stack(self, x: int, z: int, height: int) -> None:
        surface = _surface(x, z, height)
        for y in range(1, height):
            soil = surface in (Block.GRASS, Block.MOSS) and y == height - 1 and speckle(x, z, 5) < 0.35
            self.blocks[x, y, z] = Block.EARTH if soil else Block.SAND if surface is Block.SAND else Block.ROCK
        self.blocks[x, height, z] = surface

    def _fill(self, xs: tuple[int, int], ys: tuple[int, int], zs: tuple[int, int], block: Block) -> None:
        for x, y, z in product(*(range(min(ends), max(ends) + 1) for ends in (xs, ys, zs))):
            weathered = block is Block.BRICK and speckle(x + 31 * y, z, 9) < 0.3
            self.blocks[x, y, z] = Block.OLD_BRICK if weathered else block

    def _build_ruins(self) -> None:
        fill, ground = self._fill, MEADOW + 1
        # Three pillars to jump up.
        for step, x in enumerate((-6, -9, -12)):
            fill((x - 1, x), (ground, ground + step), (26, 27), Block.BRICK)
        # A roofless tower, its doorway silted up.
        fill((10, 16), (1, MEADOW), (24, 30), Block.TILES)
        for x, z in product(range(10, 17), range(24, 31)):
            if x in (10, 16) or z in (24, 30):
                fill((x, x), (ground, ground + 1 + (speckle(x, z, 2) < 0.4)), (z, z), Block.BRICK)
        for z in (26, 27, 28):
            self.blocks.pop((10, ground + 2, z), None)
        fill((9, 10), (ground, ground + 1), (26, 28), Block.SAND)
        # A plinth too high to jump, in a fallen hall.
        fill((-21, -12), (MEADOW, MEADOW), (-2, 4), Block.TILES)
        fill((-21, -19), (ground, ground + 1), (0, 2), Block.BRICK)
        for x, z, height in ((-23, -3, 5), (-19, -3, 5), (-15, -3, 3), (-23, 4, 4)):
            fill((x, x), (1, MEADOW + height), (z, z), Block.BRICK)
        fill((-23, -19), (MEADOW + 5, MEADOW + 5), (-3, -3), Block.BRICK)
        # The two ends of a broken bridge, and the ferry's two jetties.
        for xs in ((-28, -25), (-36, -35)):
            fill(xs, (1, MEADOW), (6, 8), Block.BRICK)
        for xs in ((24, 27), (40, 41)):
            fill(xs, (1, MEADOW - 1), (6, 8), Block.ROCK)
            fill(xs, (MEADOW, MEADOW), (6, 8), Block.PLANKS)
        for side in (-1, 1):
            # The guards' court has hedges to hide behind, and the gate has a wall.
            fill((3 * side, 12 * side), (MEADOW, COURT), (-3, -3), Block.BRICK)
            for z in (-6, -14):
                fill((8 * side, 11 * side), (COURT + 1, COURT + 2), (z, z), Block.HEDGE)
            fill((3 * side, 9 * side), (COURT, SUMMIT), (-25, -25), Block.BRICK)
            fill((4 * side, 10 * side), (SUMMIT, SUMMIT + 3), (-27, -27), Block.BRICK)


def path_distance(x: float, z: float) -> float:
    """Metres to the middle of the nearest path."""
    return min(
        math.hypot(x - min(max(x, min(ax, bx)), max(ax, bx)), z - min(max(z, min(az, bz)), max(az, bz)))
        for (ax, az), (bx, bz) in PATHS
    )


def _height(x: int, z: int) -> int:
    wobble = fractal(x / 9, z / 9, seed=3)
    lagoon = math.hypot((x + 1) / 17, (z - 16) / 5.2) + 0.25 * wobble * min(abs(x) / 6, 1)
    channel = x > 10 and abs(z - 16 - 1.5 * math.sin(x / 4)) < 2
    strait = 5 <= z <= 9 and (-34 <= x <= -29 or 28 <= x <= 39)
    if lagoon < 0.9 or channel or strait:
        return 0

    coast = math.hypot(x / 30, (z + 3) / 42) + 0.16 * wobble
    height = MEADOW if coast < 0.88 else BEACH if coast < 1 else 0
    if lagoon < 1.08 and abs(x) > 3:
        height = BEACH
    for cx, cz, radius in ISLETS:
        reach = math.hypot(x - cx, z - cz) / radius + 0.2 * wobble
        height = max(height, MEADOW if reach < 0.72 else BEACH if reach < 1 else 0)
    for cx, cz, radius, peak in HILLS:
        reach = math.hypot(x - cx, z - cz) / radius + 0.35 * wobble
        if reach < 1:
            # Steps of two blocks read as cliffs.
            height = max(height, MEADOW + 2 * math.ceil((peak - MEADOW) * (1 - reach**2) / 2))

    if any(west <= x <= east and north <= z <= south for west, east, north, south in LEVEL_GROUND):
        return MEADOW
    if z <= -25 and (abs(x) <= 9 and z >= -30 or math.hypot(x, z + 33) < 8.5 + 2 * wobble):
        return SUMMIT
    if abs(x) <= 12 and -24 <= z <= -3:
        return COURT
    return height


def _surface(x: int, z: int, height: int) -> Block:
    if height == BEACH:
        return Block.SAND
    if height == COURT and max(abs(x), abs(z + 10)) <= 6 and abs(x) + abs(z + 10) <= 10:
        return Block.TILES
    distance = path_distance(x, z)
    if distance <= 1 or distance <= 2 and speckle(x, z, 4) < 0.25:
        return Block.PATH
    return Block.MOSS if noise(x / 4, z / 4, seed=8) > 0.2 else Block.GRASS
