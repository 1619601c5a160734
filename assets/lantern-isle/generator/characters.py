"""The hero and the guards: jointed models that stand on the origin and face -Z, with their clips."""

import math
from collections.abc import Callable, Mapping, Sequence

from colours import CREAM, GOLD, INK, LACQUER, PLANK, TIMBER, rgb, shade
from glb import Glb, Material
from props import paper_lantern
from shapes import Shape, Vec, add, ball, beam, box, column, lathe, turn

# Pitch, yaw and roll in degrees for each joint; "lift" raises the body by its first number, in metres.
Pose = dict[str, Vec]
KEYS = 12
FUR, COAT, ARMOUR = rgb(0xF08A3C), rgb(0x2E8C9A), rgb(0x4B4A78)


class Puppet:
    def __init__(self, name: str, materials: Mapping[str, Material]) -> None:
        self.glb = Glb(materials)
        self._root = self.glb.node(name)
        self._joints: dict[str, int] = {}
        self._rest: dict[str, Vec] = {}

    def joint(self, name: str, shape: Shape, position: Vec, parent: str | None = None) -> None:
        self._joints[name] = self.glb.node(name, shape, position, parent=self._joints[parent] if parent else self._root)
        self._rest[name] = position

    def clip(self, name: str, seconds: float, pose: Callable[[float], Pose]) -> None:
        """`pose` takes the phase, 0 to tau. Every joint gets a track, so that any two clips blend."""
        poses = [pose(math.tau * n / KEYS) for n in range(KEYS + 1)]
        still: Vec = (0, 0, 0)
        tracks: dict[tuple[int, str], Sequence[Sequence[float]]] = {
            (node, "rotation"): [turn(*key.get(joint, still)) for key in poses] for joint, node in self._joints.items()
        }
        lifts = [add(self._rest["Body"], (0, key.get("lift", still)[0], 0)) for key in poses]
        self.glb.clip(name, seconds, tracks | {(self._joints["Body"], "translation"): lifts})


def _stride(phase: float, swing: float) -> Pose:
    angle = swing * math.sin(phase)
    return {
        "Left leg": (angle, 0, 0),
        "Right leg": (-angle, 0, 0),
        "Left arm": (-angle, 0, -12),
        "Right arm": (angle, 0, 12),
    }


def hero(materials: Mapping[str, Material]) -> bytes:
    """A fox in a travelling coat, with a lantern on a stick."""
    fox = Puppet("Fox", materials)
    coat = lathe([(0, -0.08), (0.3, -0.08), (0.26, 0.16), (0.17, 0.44), (0, 0.46)], 10, COAT)
    scarf = lathe([(0.17, 0.34), (0.25, 0.39), (0.23, 0.47), (0.1, 0.5)], 10, LACQUER)
    pack = box(0.3, 0.26, 0.16, PLANK).at(0, 0.08, 0.27) + box(0.32, 0.09, 0.18, TIMBER).at(0, 0.27, 0.27)
    stick = beam((0.12, 0.1, 0.3), (0.42, 1.2, 0.5), 0.022, TIMBER)
    fox.joint("Body", coat + scarf + pack + stick, (0, 0.38, 0))

    ear = column(0.13, 0.32, FUR, 4, 0) + column(0.05, 0.12, INK, 4, 0).at(0, 0.205, 0)
    ear += column(0.08, 0.2, CREAM, 4, 0).scaled(1, 1, 0.4).turned(14).at(0, 0.02, -0.075)
    eye = ball(0.042, INK, 6, 4).scaled(1, 1.35, 0.6).at(0.125, 0.25, -0.25) + ball(0.014, CREAM, 4, 2).at(0.135, 0.275, -0.275)
    cheek = column(0.12, 0.3, CREAM, 5, 0).turned(roll=-100).at(0.12, 0.13, -0.1)
    muzzle = column(0.14, 0.2, CREAM, 6, 0.3).turned(-92).at(0, 0.14, -0.2) + ball(0.042, INK, 6, 4).at(0, 0.15, -0.41)
    skull = ball(0.29, FUR).scaled(1.1, 0.88, 1).at(0, 0.21, 0)
    fox.joint("Head", skull + muzzle + (ear.turned(roll=-18).at(0.16, 0.37, 0) + eye + cheek).paired(), (0, 0.47, 0), "Body")

    brush = lathe([(0.04, 0), (0.14, 0.16), (0.17, 0.34)], 7, FUR) + lathe([(0.17, 0.34), (0.11, 0.5), (0, 0.64)], 7, CREAM)
    fox.joint("Tail", brush.turned(78), (0, -0.02, 0.22), "Body")
    fox.joint("Scarf", box(0.12, 0.36, 0.03, LACQUER).at(0, -0.36, 0).turned(-25, -35), (-0.17, 0.44, 0.17), "Body")
    fox.joint("Lantern", paper_lantern("gold").at(0, -0.42, 0).scaled(0.5, 0.5, 0.5), (0.42, 1.2, 0.5), "Body")
    arm = column(0.075, 0.24, shade(COAT, 0.8), 6, 0.8).at(0, -0.24, 0) + ball(0.07, INK, 6, 4).at(0, -0.28, 0)
    leg = column(0.06, 0.3, FUR, 6, 1.4).at(0, -0.3, 0) + ball(0.09, INK, 6, 4).scaled(1, 0.75, 1.4).at(0, -0.31, -0.03)
    for name, side in (("Left", -1), ("Right", 1)):
        fox.joint(f"{name} arm", arm, (0.22 * side, 0.34, 0), "Body")
        fox.joint(f"{name} leg", leg, (0.12 * side, 0, 0), "Body")

    sin, cos = math.sin, math.cos
    fox.clip("Idle", 2.6, lambda t: _stride(0, 0) | {
        "lift": (0.01 * sin(2 * t), 0, 0),
        "Head": (3 * sin(2 * t), 14 * sin(t), 4 * sin(t)),
        "Tail": (-10, 24 * sin(t), 0),
        "Lantern": (0, 0, 6 * sin(t)),
    })  # fmt: skip
    fox.clip("Run", 0.46, lambda t: _stride(t, 58) | {
        "lift": (0.07 * abs(sin(t)), 0, 0),
        "Body": (-11, 6 * sin(t), 0),
        "Head": (9, -5 * sin(t), 0),
        "Tail": (10 * cos(2 * t), 16 * sin(t), 0),
        "Scarf": (-55 + 14 * sin(2 * t), 0, 0),
        "Lantern": (-14 + 10 * sin(2 * t), 0, 12 * sin(t)),
    })  # fmt: skip
    fox.clip("Jump", 0.5, lambda t: {
        "Left leg": (45, 0, 0),
        "Right leg": (-35, 0, 0),
        "Left arm": (0, 0, -105 + 12 * sin(t)),
        "Right arm": (0, 0, 105 - 12 * sin(t)),
        "Tail": (-30, 0, 0),
        "Scarf": (-90 + 12 * sin(2 * t), 0, 0),
    })  # fmt: skip
    fox.clip("Dig", 0.3, lambda t: {
        "Body": (-30, 0, 0),
        "Left leg": (30, 0, 0),
        "Right leg": (30, 0, 0),
        "Left arm": (85 + 50 * sin(t), 0, 0),
        "Right arm": (85 - 50 * sin(t), 0, 0),
        "Tail": (-25, 30 * sin(t), 0),
    })  # fmt: skip
    fox.clip("Cheer", 0.7, lambda t: {
        "lift": (0.3 * sin(t / 2), 0, 0),
        "Head": (12, 0, 8 * sin(t)),
        "Left arm": (0, 0, -135 + 20 * cos(t)),
        "Right arm": (0, 0, 135 - 20 * cos(t)),
        "Tail": (-20, 35 * sin(2 * t), 0),
        "Lantern": (0, 0, 20 * sin(t)),
    })  # fmt: skip
    return fox.glb.encode()


def guard(materials: Mapping[str, Material]) -> bytes:
    """A stout owl in a straw hat, with a staff."""
    owl = Puppet("Owl", materials)
    belly = ball(0.36, rgb(0xC9C2DC), 8, 5).scaled(1, 1.15, 0.7).at(0, 0.38, -0.24)
    tail = column(0.24, 0.45, shade(ARMOUR, 0.6), 4, 0.2).scaled(1, 1, 0.3).turned(-55).at(0, -0.02, 0.66)
    owl.joint("Body", ball(0.48, ARMOUR).scaled(1, 1.15, 0.95).at(0, 0.44, 0) + belly + tail, (0, 0.28, 0))

    eye = column(0.17, 0.06, CREAM, 10) + column(0.115, 0.075, INK, 10).made_of("Window") + column(0.05, 0.09, INK)
    beak = column(0.07, 0.2, GOLD, 4, 0).turned(-115).at(0, 0.14, -0.34)
    hat = lathe([(0, 0.42), (0.66, 0.38), (0.2, 0.62), (0, 0.76)], 12, PLANK).mottled(0.2)
    skull = ball(0.4, ARMOUR).scaled(1.08, 0.8, 1).at(0, 0.2, 0)
    owl.joint("Head", skull + eye.turned(-90, -18).at(0.165, 0.21, -0.31).paired() + beak + hat, (0, 0.88, 0), "Body")

    wing = ball(0.3, shade(ARMOUR, 0.6), 6, 4).scaled(0.35, 1.25, 0.9).at(0, -0.3, 0)
    staff = beam((0.1, -0.85, -0.25), (0.2, 0.9, -0.4), 0.03, TIMBER) + column(0.07, 0.26, GOLD, 4, 0).at(0.2, 0.88, -0.4)
    foot = column(0.045, 0.3, GOLD, 5).at(0, -0.26, 0) + box(0.2, 0.06, 0.3, GOLD).at(0, -0.28, -0.07)
    for name, side in (("Left", -1), ("Right", 1)):
        owl.joint(f"{name} arm", wing + staff if side > 0 else wing, (0.44 * side, 0.74, 0), "Body")
        owl.joint(f"{name} leg", foot, (0.18 * side, 0, 0), "Body")

    sin = math.sin
    owl.clip("March", 0.9, lambda t: _stride(t, 32) | {
        "lift": (0.04 * abs(sin(t)), 0, 0),
        "Body": (0, 0, 7 * sin(t)),
        "Head": (0, 0, -6 * sin(t)),
        "Right arm": (8 * sin(t), 0, 6),
    })  # fmt: skip
    owl.clip("Watch", 2.0, lambda t: {"Head": (0, 40 * sin(t), 8 * sin(2 * t))})
    owl.clip("Alarm", 0.3, lambda t: {
        "lift": (0.14 * sin(t / 2), 0, 0),
        "Left arm": (0, 0, -75 + 35 * sin(t)),
        "Right arm": (0, 0, 40 - 15 * sin(t)),
    })  # fmt: skip
    return owl.glb.encode()
