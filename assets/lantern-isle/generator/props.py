"""Models of things that stand on the island. Each stands on its origin and faces +Z, unless it says otherwise."""

import math
import random

from colours import CREAM, GOLD, INK, LACQUER, LANTERNS, LEAF, PINE, PLANK, SLATE, STONE, TIMBER, WHITE
from colours import Colour, mix, shade
from shapes import Face, Shape, Vec, ball, beam, box, column, lathe, lump, roof, union

# Where lanterns hang from a `tree`.
BOUGHS: list[Vec] = [(1.7, 2.7, 0.4), (-1.3, 2.9, 1.2), (-0.5, 2.8, -1.7)]
BRIDGE_LENGTH, BRIDGE_RISE = 11.0, 0.9


def paper_lantern(colour: str) -> Shape:
    """Centred on its flame."""
    paper = lathe([(0.1, -0.22), (0.21, -0.12), (0.24, 0), (0.21, 0.12), (0.1, 0.22)], 8, shade(LANTERNS[colour], 0.3))
    cap = lathe([(0.11, 0.21), (0.11, 0.26), (0.012, 0.27), (0.012, 0.42)], 4, INK)
    tassel = lathe([(0, -0.42), (0.025, -0.27), (0.11, -0.25), (0.11, -0.21)], 4, INK)
    return paper.made_of(f"Paper {colour}") + cap + tassel


def floating_lantern(colour: str) -> Shape:
    """Centred on its flame, 0.4 above the water."""
    paper = lathe([(0.2, -0.3), (0.24, -0.12), (0.25, 0.05), (0.23, 0.16), (0, 0.1)], 4, shade(LANTERNS[colour], 0.3))
    return paper.made_of(f"Paper {colour}") + box(0.46, 0.14, 0.46, TIMBER).at(0, -0.44, 0)


def reflection(colour: str) -> Shape:
    """What `materials/reflection.glsl` paints on."""
    return lathe([(1, -1), (1, 1)], 6, LANTERNS[colour]).made_of("Reflection")


def sky_lantern() -> Shape:
    profile = [(0, -0.3), (0.2, -0.35), (0.33, 0.1), (0.27, 0.34), (0, 0.45)]
    return lathe(profile, 6, INK).made_of("Paper amber")


def stone_lantern(colour: str) -> Shape:
    """Centred on its flame, 1.1 above the ground."""
    foot = lathe([(0.34, 0), (0.32, 0.14), (0.15, 0.22), (0.13, 0.72), (0.32, 0.86), (0.32, 0.92), (0, 0.92)], 6, STONE)
    flame = lathe([(0.2, 0.92), (0.21, 1.1), (0.2, 1.28)], 6, INK).made_of(f"Paper {colour}")
    hat = lathe([(0, 1.28), (0.46, 1.28), (0.2, 1.46), (0.06, 1.54), (0.09, 1.62), (0, 1.72)], 6, shade(STONE, 0.7))
    return (foot.mottled(0.15) + flame + hat).at(0, -1.1, 0)


def pole(height: float) -> Shape:
    return column(0.09, height, TIMBER, 5, 0.75) + column(0.17, 0.3, STONE, 5, 0.8) + ball(0.11, GOLD, 5, 3).at(0, height, 0)


def tree(leaves: Colour, seed: int) -> Shape:
    dice = random.Random(seed)
    fork: Vec = (0.15, 1.9, 0.05)
    shape = beam((0, -0.3, 0), fork, 0.3, TIMBER, 6, 0.65) + lump(1.65, leaves, seed).scaled(1, 0.8, 1).at(0, 4.6, 0)
    for n, (x, y, z) in enumerate(BOUGHS):
        tint = mix(leaves, WHITE, dice.uniform(0, 0.2))
        shape += beam(fork, (x * 0.8, y + 0.7, z * 0.8), 0.17, TIMBER, 5, 0.5)
        shape += lump(1.25, tint, seed + n + 1).scaled(1, 0.72, 1).at(x * 0.85, y + 1.0, z * 0.85)
        shape += lump(0.85, tint, seed + n + 4).scaled(1, 0.75, 1).at(z * 1.05, y + 0.9 + dice.random(), -x * 1.05)
    return shape


def pine() -> Shape:
    tiers = (
        column(1.7 - 0.36 * n, 1.9, shade(PINE, 0.8 + 0.15 * n), 7, 0).turned(yaw=25 * n).at(0, 0.9 + 1.0 * n, 0)
        for n in range(4)
    )
    return column(0.22, 1.4, TIMBER, 5).at(0, -0.3, 0) + union(tiers).mottled(0.15)


def bush() -> Shape:
    return lump(0.55, LEAF, 1).at(0, 0.25, 0) + lump(0.4, mix(LEAF, PINE, 0.5), 2).at(0.5, 0.15, 0.2)


def rock() -> Shape:
    return lump(0.6, shade(STONE, 0.7), 5, 0.25).scaled(1.2, 0.8, 1) + lump(0.3, STONE, 6, 0.25).at(0.7, 0, 0.3)


def tuft(petals: Colour | None = None) -> Shape:
    """Blades of grass, with flowers if they have a colour."""
    dice = random.Random(3)
    shape = Shape()
    for n in range(6):
        height = dice.uniform(0.22, 0.42)
        blade = lathe([(0.04, 0), (0, height)], 3, mix(LEAF, GOLD, dice.uniform(0, 0.3)))
        if petals and n % 2:
            blade += ball(0.06, petals, 4, 2).at(0, height, 0)
        shape += blade.turned(dice.uniform(5, 25)).at(0, 0, dice.uniform(0.05, 0.3)).turned(yaw=60 * n)
    return shape


def house() -> Shape:
    window = box(0.8, 0.9, 0.06, INK).made_of("Window") + box(0.05, 0.9, 0.1, TIMBER)
    window += union(box(0.92, 0.06, 0.12, TIMBER).at(0, y, 0) for y in (-0.04, 0.43, 0.88))
    frame = box(0.22, 2.5, 0.22, TIMBER).at(2.2, 0, 1.7) + box(0.22, 2.5, 0.22, TIMBER).at(2.2, 0, -1.7)
    windows = window.at(1.35, 1.05, 1.7) + window.at(1.1, 1.05, -1.7) + window.turned(yaw=90).at(2.2, 1.05, 0)
    return (
        box(4.8, 1.3, 3.8, STONE).at(0, -1, 0)
        + box(4.4, 2.5, 3.4, CREAM)
        + box(4.5, 0.2, 3.5, TIMBER).at(0, 2.2, 0)
        + box(1.0, 1.7, 0.1, LACQUER).at(0, 0.3, 1.7)
        + (frame + windows).paired()
        + roof(6.4, 5.4, 2.0, SLATE).mottled(0.15).at(0, 2.4, 0)
        + ball(0.2, GOLD, 6, 4).at(0, 4.5, 0)
    )


def arch() -> Shape:
    post = column(0.22, 4.6, LACQUER, 8, 0.85) + column(0.3, 0.5, INK)
    lintel = box(2.4, 0.3, 0.4, LACQUER) + box(2.4, 0.16, 0.56, INK).at(0, 0.3, 0)
    tip = lintel.scaled(0.55, 1, 0.99).at(0.6, 0, 0).turned(roll=11).at(2.35, 4.6, 0)
    plaque = box(0.5, 0.72, 0.3, GOLD).at(0, 3.9, 0)
    return (post.at(2.4, 0, 0) + lintel.at(1.2, 4.6, 0) + tip).paired() + box(6, 0.24, 0.2, LACQUER).at(0, 3.7, 0) + plaque


def deck_height(z: float) -> float:
    return BRIDGE_RISE * (1 - (2 * z / BRIDGE_LENGTH) ** 2)


def _bent(shape: Shape) -> Shape:
    return shape.warped(lambda p: (p[0], p[1] + deck_height(p[2]), p[2]))


def bridge() -> Shape:
    """Runs along Z, centred on the origin."""
    boards, bays = 22, 6
    board, bay = BRIDGE_LENGTH / boards, BRIDGE_LENGTH / bays
    deck = union(box(3.4, 0.16, board - 0.04, PLANK).at(0, -0.15, (n + 0.5 - boards / 2) * board) for n in range(boards))
    post = box(0.18, 3.4, 0.18, LACQUER).at(0, -2.4, 0) + column(0.15, 0.22, GOLD, 4, 0).at(0, 1, 0)
    rails = union(box(0.1, height, bay, LACQUER).at(0, y, 0) for y, height in ((-0.3, 0.34), (0.4, 0.07), (0.76, 0.1)))
    side = union(post.at(1.7, 0, (n - bays / 2) * bay) for n in range(bays + 1))
    side += union(rails.at(1.7, 0, (n + 0.5 - bays / 2) * bay) for n in range(bays))
    return _bent(deck.mottled(0.3) + side.paired())


def bridge_collider() -> Shape:
    """A smooth deck between two walls."""
    length = BRIDGE_LENGTH / 8
    piece = box(3.4, 0.3, length).at(0, -0.3, 0) + box(0.2, 0.9, length).at(1.7, 0, 0).paired()
    return _bent(union(piece.at(0, 0, (n - 3.5) * length) for n in range(8)))


def stairs(rise: int) -> Shape:
    """Climbs towards -Z from the origin, one metre in two."""
    steps = union(box(4.4, 0.25 * n + 0.125, 0.5, STONE).at(0, 0, -0.5 * n - 0.25) for n in range(4 * rise))
    walls = union(box(0.5, n + 1.2, 2, shade(STONE, 0.6)).at(2.45, 0, -2 * n - 1) for n in range(rise))
    return (steps + walls.paired()).mottled(0.22)


def ramp(rise: int) -> Shape:
    """What feet meet on `stairs`."""
    return box(5.4, 1, 2 * rise).at(0, 0, -rise).warped(lambda p: (p[0], -p[2] / 2 if p[1] else -0.2, p[2]))


def gatehouse() -> Shape:
    pier = box(1.3, 5, 1.5, LACQUER) + box(1.5, 0.9, 1.7, STONE) + box(1.5, 0.25, 1.7, GOLD).at(0, 4.2, 0)
    return (
        pier.at(2.85, 0, 0).paired()
        + box(7.6, 1.0, 1.3, TIMBER).at(0, 4.45, 0)
        + roof(10.4, 4.6, 2.1, SLATE).mottled(0.15).at(0, 5.4, 0)
        + box(2.2, 0.25, 0.6, GOLD).at(0, 7.45, 0)
    )


def door() -> Shape:
    """Hinged on the origin, reaching along +X."""
    boards = union(box(0.42, 4.4, 0.2, shade(LACQUER, 0.55)).at(0.22 + 0.44 * n, 0, 0) for n in range(5)).mottled(0.25)
    straps = union(box(2.2, 0.16, 0.26, GOLD).at(1.1, y, 0) for y in (0.6, 3.6))
    return boards + straps + column(0.34, 0.3, GOLD).at(0, -0.15, 0).turned(90).at(1.75, 2.0, 0)


def tower() -> Shape:
    """A pagoda whose top storey is open, to hold the beacon 13.2 up."""
    shape = box(6.4, 0.6, 6.4, STONE)
    for storey in range(4):
        width, floor = 4.8 - 0.65 * storey, 0.6 + 2.9 * storey
        post = box(0.3, 2.9, 0.3, LACQUER).at(width / 2, 0, width / 2)
        window = box(0.5, 1.0, 0.08, INK).made_of("Window").at(0.42, 0.95, width / 2).paired()
        walls = box(width, 2.9, width, CREAM) + (post + window).around(4)
        shape += (walls + roof(width + 3, width + 3, 1.7, SLATE).mottled(0.15, storey).at(0, 2.25, 0)).at(0, floor, 0)
    posts = box(0.2, 2.6, 0.2, LACQUER).at(1.05, 12, 1.05).around(4)
    spire = lathe([(0.12, 0), (0.3, 0.3), (0.08, 0.6), (0.2, 0.9), (0, 2.0)], 6, GOLD)
    return shape + posts + roof(4.4, 4.4, 1.5, SLATE).at(0, 14.5, 0) + spire.at(0, 15.9, 0)


def crate() -> Shape:
    """A one-metre cube, centred."""
    edge = box(0.14, 1, 0.14, shade(PLANK, 0.6)).at(0.43, -0.5, 0.43).around(4)
    brace = box(0.13, 1.1, 0.05, shade(PLANK, 0.75)).at(0, -0.55, 0).turned(roll=45).at(0, 0, 0.465).around(4)
    rims = edge.scaled(0.99, 0.9, 0.99)
    return box(0.92, 0.96, 0.92, PLANK).at(0, -0.48, 0) + edge + rims.turned(90) + rims.turned(roll=90) + brace


def ferry() -> Shape:
    """Its deck is level with the origin."""
    deck = union(box(0.47, 0.14, 3, PLANK).at(0.5 * n - 1.25, -0.14, 0) for n in range(6)).mottled(0.3)
    hull = lathe([(1.5, -1.7), (2.05, -0.5), (2.1, -0.14)], 4, LACQUER)
    return deck + hull + column(0.06, 2.2, TIMBER, 5).at(1.35, 0, 1.35).around(4)


def signpost() -> Shape:
    board = box(2.1, 1.05, 0.1, shade(TIMBER, 0.8)).at(0, 0.85, 0) + roof(2.7, 0.7, 0.35, SLATE).at(0, 1.95, 0)
    return board + box(0.14, 2, 0.14, PLANK).at(1.1, 0, 0).paired()


def ember() -> Shape:
    """Centred."""
    return lathe([(0, -0.3), (0.2, -0.14), (0.22, 0.02), (0.1, 0.24), (0, 0.48)], 6, INK).made_of("Ember")


def cursor() -> Shape:
    """The edges of a block, centred."""
    edges = box(0.025, 1.02, 0.025, INK).at(0.505, -0.51, 0.505).around(4)
    return (edges + edges.turned(90) + edges.turned(roll=90)).made_of("Window")


def far_island(seed: int) -> Shape:
    dice = random.Random(seed)
    peaks = (
        lump(1, shade(SLATE, 0.5), seed + n, 0.22).scaled(20, dice.uniform(8, 26) / (1 + abs(n)), 16).at(17 * n, 0, 0)
        for n in range(-2, 3)
    )
    return union(peaks)


def sea(charted: float, extent: float) -> Shape:
    """A square that reaches at least `extent` each way, and whose texture reaches `charted`.

    Its middle is far off, so that it is drawn before every other translucent thing.
    """
    stops = [-extent, -charted, charted, 2 * extent]
    faces = []
    for west, east in zip(stops, stops[1:]):
        for north, south in zip(stops, stops[1:]):
            points = ((west, 0.0, south), (east, 0.0, south), (east, 0.0, north), (west, 0.0, north))
            uvs = tuple((0.5 + math.copysign(0.5, x), 0.5 + math.copysign(0.5, z)) for x, _, z in points)
            faces.append(Face(points, WHITE, "Sea", uvs))
    return Shape(tuple(faces))
