"""Dresses the island: buildings, trees, and some 250 lanterns."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle

import props
from colours import BLOSSOM, CREAM, INK, LANTERNS, LEAF, MAPLE, WHITE, mix, rgb
from glb import Copy, Json
from level import Level, box_collider, component, lamp, layer, particles, post_collider, sound
from shapes import Shape, Vec, add, beam, lerp, rotate, times, turn, union
from terrain import COURT, MEADOW, SEA_LEVEL, SUMMIT, Block, Terrain, path_distance
from textures import CHARTED

WARM = ("amber", "coral", "gold")
FESTIVE = ("coral", "amber", "teal", "gold", "rose", "amber", "violet")
# Multiplies every lantern's watts.
GLARE = 7
LAWN = (Block.GRASS, Block.MOSS)


def hover(height: float, period: float, **fields: float) -> Json:
    return component("Hover", height=height, period=period, **fields)


class Scenery:
    def __init__(self, level: Level, terrain: Terrain) -> None:
        self._level, self._terrain = level, terrain
        self._dice = random.Random(7)
        self._flames: dict[str, list[Vec]] = defaultdict(list)
        # Circles in which nothing more may be planted; the first keep the start and the puzzles clear.
        self._taken = [(0.0, 31.0, 7.0), (11, 16, 6), (5, 22, 2), (-21, 12, 6), (-9, 28, 5), (13, 27, 6), (-17, 1, 6), (-37, 7, 2), (43, 7, 2.5), (0, -10, 11)]

    def dress(self) -> None:
        self._sea()
        self._buildings()
        self._festoons()
        self._stone_lanterns()
        self._floating_lanterns()
        self._trees()
        self._undergrowth()
        self._reflections()

    def _ground(self, x: float, z: float) -> Vec:
        return (x, self._terrain.top(x, z)[0], z)

    def _lantern(self, shape: Shape, colour: str, position: Vec, watts: float, components: Sequence[Json] = ()) -> None:
        # Each pixel pays for every lamp that reaches it, so faint ones reach less far.
        light = lamp(mix(LANTERNS[colour], WHITE, 0.04), GLARE * watts, 1.2 * math.sqrt(watts))
        self._level.entity("Lantern", position, components, shape, shadow=False, light=light)
        self._flames[colour].append(position)

    def _spots(self, tries: int, reach: float = 48) -> Iterator[tuple[Vec, Block]]:
        for _ in range(tries):
            x, z = self._dice.uniform(-reach, reach), self._dice.uniform(-reach, reach)
            height, block = self._terrain.top(x, z)
            yield (x, height, z), block

    def _claim(self, x: float, z: float, radius: float) -> bool:
        free = all(math.hypot(x - cx, z - cz) > radius + taken for cx, cz, taken in self._taken)
        if free:
            self._taken.append((x, z, radius))
        return free

    def _sea(self) -> None:
        self._level.entity("Sea", (0, SEA_LEVEL, 0), shape=props.sea(CHARTED, 900), shadow=False)
        for seed, (bearing, distance) in enumerate(((76, 260), (12, 330), (-35, 230), (-100, 280), (130, 250), (-165, 300))):
            position = rotate(turn(yaw=bearing), (0, SEA_LEVEL, -distance))
            self._level.scenery("Far island", props.far_island(10 * seed), position, bearing, shadow=False)
        for x, z in ((-12, 22), (14, 9), (-8, -12), (40, 7)):
            chorus = sound("crickets", 0.12, loop=True, autoPlay=True, maxDistance=18, group="ambience")
            self._level.entity("Meadow life", add(self._ground(x, z), (0, 1.5, 0)), [chorus, particles("fireflies")])

    def _buildings(self) -> None:
        level, meadow = self._level, MEADOW + 0.5
        level.scenery("Bridge", props.bridge(), (0, meadow, 16))
        solid = component("COLLIDER", shape="MESH", makeInvisible=True)
        level.entity("Bridge deck", (0, meadow, 16), [solid, layer("Scenery")], props.bridge_collider())
        for rise, foot in ((COURT - MEADOW, (0, meadow, 3.5)), (SUMMIT - COURT, (0, COURT + 0.5, -16.5))):
            level.scenery("Stairs", props.stairs(rise), foot)
            level.entity("Ramp", foot, [component("COLLIDER", shape="CONVEX", makeInvisible=True)], props.ramp(rise))
        legs = [box_collider((0.5, 4.6, 0.5), (x, 2.3, 0)) for x in (-2.4, 2.4)]
        level.entity("Arch", (0, meadow, 4.4), [*legs, layer("Scenery")], props.arch())
        for x in (-1.3, 1.3):
            self._lantern(props.paper_lantern("coral"), "coral", (x, meadow + 3.3, 4.4), 30)
        for x, z, yaw in ((7.5, 1.5, 0), (15.5, 1.5, -8), (-7.3, 1.5, 0)):
            self._taken.append((x, z, 3.5))
            level.entity("House", (x, meadow, z), [box_collider((4.6, 4, 3.6), (0, 2, 0))], props.house(), yaw=yaw)
            for side, colour in zip((-2.6, 2.6), WARM):
                eave = add((x, meadow, z), rotate(turn(yaw=yaw), (side, 2.0, 2.2)))
                self._lantern(props.paper_lantern(colour), colour, eave, 22)
        summit = (0, SUMMIT + 0.5, -36)
        self._taken.append((0, -33, 6))
        level.entity("Tower", summit, [box_collider((5.4, 12, 5.4), (0, 6, 0))], props.tower())
        for storey in range(4):
            reach = 3.7 - 0.32 * storey
            for corner in range(4):
                eave = add(summit, rotate(turn(yaw=90 * corner), (reach, 2.45 + 2.9 * storey, reach)))
                self._lantern(props.paper_lantern(WARM[storey % 2]), WARM[storey % 2], eave, 14)

    def _festoons(self) -> None:
        """Strings of lanterns between poles."""
        strings = [
            [(-3.2, 22.6), (-3.2, 9.4), (-11, 9.2), (-19, 4.6), (-24, 9)],
            [(3.2, 22.6), (3.2, 9.4), (11, 9.2), (19, 5), (24, 9)],
            [(-3.2, 22.6), (-11, 23.6), (-15, 29)],
            [(3.2, 22.6), (9, 23.6)],
            [(-4, -4), (-12, -4), (-12, -17), (-4, -17), (4, -17), (12, -17), (12, -4), (4, -4)],
        ]
        colours, cords = cycle(FESTIVE), Shape()
        for x, z in sorted({pole for string in strings for pole in string}):
            self._taken.append((x, z, 0.5))
            self._level.entity("Pole", self._ground(x, z), post_collider(0.12, 4), props.pole(4.7))
        for string in strings:
            tops = [add(self._ground(x, z), (0, 4.6, 0)) for x, z in string]
            for start, end in zip(tops, tops[1:]):
                span = math.dist(start, end)
                bays = round(span / 1.55)
                sags = (0.28 * span * n / bays * (1 - n / bays) for n in range(bays + 1))
                knots = [add(lerp(start, end, n / bays), (0, -sag, 0)) for n, sag in enumerate(sags)]
                cords += union(beam(a, b, 0.016, INK, 3) for a, b in zip(knots, knots[1:]))
                for knot, colour in zip(knots[1:-1], colours):
                    self._lantern(props.paper_lantern(colour), colour, add(knot, (0, -0.42, 0)), 26)
        self._level.scenery("Cords", cords, (0, 0, 0), shadow=False)

    def _stone_lanterns(self) -> None:
        pairs = [(2.1, 24.2, "amber"), (2.4, 33, "coral"), (3.4, -22.5, "gold"), (4.2, -25.4, "amber"), (3, -30.5, "teal"), (2.2, -4.2, "amber")]
        spots = [(side * x, z, colour) for x, z, colour in pairs for side in (-1, 1)]
        spots += [(-27, 6, "teal"), (-36, 8, "teal"), (26, 6, "rose"), (41, 6, "rose"), (45, 9, "violet"), (15, 25, "violet")]
        spots += [(-13, -2, "teal"), (-22, 3, "violet"), (-9, 29.5, "teal"), (7, 29, "amber"), (31, 29, "rose"), (-33, 27, "amber")]
        for x, z, colour in spots:
            self._taken.append((x, z, 0.6))
            flame = add(self._ground(x, z), (0, 1.1, 0))
            self._lantern(props.stone_lantern(colour), colour, flame, 24, post_collider(0.3, 1.6, -1.1))

    def _floating_lanterns(self) -> None:
        def afloat(x: float, z: float) -> bool:
            clear = all(self._terrain.top(x + i, z + j)[1] is Block.AIR for i in (-0.7, 0.7) for j in (-0.7, 0.7))
            return clear and abs(z - 7) > 2.5 and (abs(x) > 2.4 or z > 30)

        uniform, colours, placed = self._dice.uniform, cycle((*WARM, "teal", *WARM, "rose")), list[tuple[float, float]]()
        # In the lagoon and its channel, then off the shore.
        for count, (west, east, north, south) in ((14, (2, 16, 11, 21)), (20, (-17, 30, 11, 21)), (38, (-44, 46, -12, 46))):
            target = len(placed) + count
            while len(placed) < target:
                x, z = uniform(west, east), uniform(north, south)
                if afloat(x, z) and math.hypot(x, z) < 48 and all(math.dist((x, z), other) > 1.7 for other in placed):
                    placed.append((x, z))
                    colour, bob = next(colours), hover(0.05, uniform(2.2, 3.6), spin=uniform(-14, 14))
                    self._lantern(props.floating_lantern(colour), colour, (x, SEA_LEVEL + 0.4, z), 7, [bob])
        for _ in range(60):
            position = add((0, uniform(17, 44), -24), times(rotate(turn(yaw=uniform(0, 360)), (1, 0, 0)), uniform(10, 50)))
            drift = hover(uniform(0.5, 1.2), uniform(9, 16))
            self._level.entity("Sky lantern", position, [drift], props.sky_lantern(), shadow=False)

    def _trees(self) -> None:
        kinds = [props.tree(BLOSSOM, 1), props.tree(MAPLE, 2), props.tree(mix(BLOSSOM, CREAM, 0.4), 3), props.tree(LEAF, 4)]
        chosen = [(-8, 10.4, 0), (21.5, 21, 0), (-17, 23, 1), (19, 10.6, 1), (-7, 32, 2), (7, 33, 0), (45, 5, 0), (-38, 5.6, 1)]
        chosen += [(-8, -21, 0), (8, -21, 2), (-6.5, -30, 1), (6.5, -30, 0)]
        self._taken += [(x, z, 2) for x, z, _ in chosen]
        pine = props.pine()
        for (x, y, z), block in self._spots(900):
            x, z = round(x), round(z)
            if block in LAWN and path_distance(x, z) > 3.5 and self._claim(x, z, 1.9):
                if y > COURT or z < -8:
                    size = self._dice.uniform(0.8, 1.35)
                    self._level.entity("Pine", (x, y, z), post_collider(0.3, 3), pine, yaw=37 * x, scale=size)
                else:
                    chosen.append((x, z, self._dice.randrange(len(kinds))))
        colours = cycle(("gold", "rose", "amber", "teal", "coral"))
        for x, z, kind in chosen:
            yaw, foot = self._dice.uniform(0, 360), self._ground(x, z)
            self._level.entity("Tree", foot, post_collider(0.3, 2.4), kinds[kind], yaw=yaw)
            for bough, colour in zip(props.BOUGHS[:2], colours):
                self._lantern(props.paper_lantern(colour), colour, add(foot, rotate(turn(yaw=yaw), add(bough, (0, -0.2, 0)))), 26)

    def _undergrowth(self) -> None:
        plants = [props.tuft(), props.tuft(), props.tuft(CREAM), props.tuft(rgb(0xB79CFF)), props.tuft(BLOSSOM)]
        dice, planted = self._dice, defaultdict[int, list[Copy]](list)
        bushes, rocks = list[Copy](), list[Copy]()
        for (x, y, z), block in self._spots(1700, 42):
            yaw, size, luck = dice.uniform(0, 360), dice.uniform(0.8, 1.4), dice.random()
            # Drawn towards the middle of its block, so that nothing overhangs an edge.
            copy = (lerp((x, y, z), (round(x), y, round(z)), 0.6), turn(yaw=yaw), (size, size, size))
            if block in LAWN and luck > 0.2:
                planted[dice.randrange(len(plants))].append(copy)
            elif block in (*LAWN, Block.SAND) and luck < 0.2 and path_distance(x, z) > 2.5 and self._claim(x, z, 0.3):
                (rocks if block is Block.SAND else bushes).append(copy)
        for kind, copies in planted.items():
            self._level.scatter("Grass", plants[kind], copies, shadow=False)
        self._level.scatter("Bushes", props.bush(), bushes)
        self._level.scatter("Rocks", props.rock(), rocks)

    def _reflections(self) -> None:
        """Mirrors each low lantern in the sea. Higher ones leave longer streaks."""
        for colour, flames in self._flames.items():
            copies: list[Copy] = []
            for x, y, z in flames:
                height = y - SEA_LEVEL
                reach = 0.6 + 0.25 * height
                if height < 6:
                    copies.append(((x, SEA_LEVEL - max(height, 0.8 * reach), z), turn(), (0.55, reach, 0.55)))
            self._level.scatter("Reflections", props.reflection(colour), copies, shadow=False)
