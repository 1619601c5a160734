"""Places everything that takes part in the game, and gives it its components."""

import props
import textures
from colours import LANTERNS, rgb
from level import Level, box_collider, component, lamp, layer, particles, script, sound, trigger
from scenery import hover
from shapes import Vec, ball
from terrain import COURT, MEADOW, SEA_LEVEL, SUMMIT, Block

GROUND = MEADOW + 0.5
HERO_HEIGHT, GUARD_HEIGHT = 1.4, 1.8
EMBERS: list[Vec] = [
    (-12.5, GROUND + 3.9, 26.5),  # up the pillars
    (13, GROUND + 0.9, 27),  # in the silted tower
    (43.5, GROUND + 0.9, 7),  # over the ferry
    (-20, GROUND + 2.9, 1),  # on the plinth
    (-37.5, GROUND + 0.9, 7),  # past the broken bridge
    (0, COURT + 1.4, -10),  # in the guards' court
]
# Each is a checkpoint, too.
HINTS: list[tuple[float, float, str]] = [
    (-3.5, 26.5, "{Jump} jumps. Hold R to turn back time."),
    (6, 27, "{Dig} digs through sand and earth."),
    (24.5, 7, "The ferry will be along shortly."),
    (-11.5, 4.5, "Lean on a crate to push it."),
    (-24.5, 7, "{Place} lays a block that you have dug up."),
    (0, 3.5, "Stay out of the owls' lamplight."),
]
PATROLS: list[list[Vec]] = [
    [(x, COURT + 0.5, z) for x, z in ((-4, -6), (-4, -14), (4, -14), (4, -6))],
    [(x, COURT + 0.5, z) for x, z in ((10, -10), (6, -10), (6, -15.5), (-6, -15.5), (-6, -10), (-10, -10), (-6, -10), (-6, -15.5), (6, -15.5), (6, -10))],
    [(x, GROUND, 7) for x in (17, 8)],
]


def place(level: Level) -> None:
    _world(level)
    hero(level)
    level.entity("Overview", (17, 14.5, 31), yaw=28, pitch=-9)
    camera(level)
    _puzzles(level)
    _guards(level)
    _summit(level)


def _world(level: Level) -> None:
    palette = {
        block.value: {"name": block.name.lower(), "tiles": dict(zip(("top", "side", "bottom"), textures.block_tiles(block)))}
        for block in Block
        if block
    }
    atlas = {"file": "tiles.png", "tileSize": textures.TILE, "columns": textures.ATLAS_COLUMNS}
    level.entity("Island", components=[component("VOXELS", file="isle.vwr", atlas=atlas, palette=palette)])
    sun = {"type": "SUN", "color": rgb(0xFF9050), "energy": 1.0, "castShadows": True, "shadow": {"mapSize": 2048}}
    level.entity("Sun", (0, 40, 0), yaw=180 + textures.SUNSET_BEARING, pitch=-11, light=sun)
    level.entity("Moon", (0, 40, 0), yaw=25, pitch=-48, light={"type": "SUN", "color": rgb(0xB4BCFF), "energy": 0.55})
    sockets = ["socket", *(f"socket-{n + 1}" for n in range(1, len(EMBERS)))]
    level.entity(
        "Quest",
        components=[
            script("quest", gate="gate", beacon="beacon", sockets=sockets),
            script("pause"),
            script("party"),
            sound("sea", 0.22, loop=True, autoPlay=True, spatial=False, group="ambience"),
            component("GUI", file="hud.gui.json"),
            *(component("SCRIPT", script=name, local=True) for name in ("counters", "names", "advice", "menu", "together")),
            *(component("GUI", file=f"{name}.gui.json", local=True) for name in ("counters", "advice", "menu")),
        ],
    )


def hero(level: Level) -> None:
    fox = level.entity(
        "Hero",
        (0, GROUND + HERO_HEIGHT / 2 + 0.02, 26),
        [
            component("TAG", tag="Player"),
            component("CHARACTER", height=HERO_HEIGHT, radius=0.35, stepHeight=0.35, gravityScale=2.5),
            layer("Hero"),
            script("hero", model="hero-model", camera="camera", sea_level=SEA_LEVEL),
            script("digger", cursor="cursor"),
            *(sound(name, volume) for name, volume in (("step", 0.2), ("jump", 0.25), ("caught", 0.6))),
        ],
    )
    level.entity("Hero model", (0, -HERO_HEIGHT / 2, 0), [component("MODEL", file="hero.glb")], parent=fox)
    level.entity("Hero lamp", (0.5, 0.9, 0.8), parent=fox, light=lamp(LANTERNS["gold"], 40, 6))
    level.entity("Cursor", (0, 0, 0), [particles("dust", autoStart=False)], props.cursor(), shadow=False, visible=False)


def camera(level: Level) -> None:
    lens = {"type": "PERSP", "fov": 0.95, "clipStart": 0.2, "clipEnd": 1200, "active": True}
    level.entity("Camera", (0, GROUND + 4, 33), [script("camera", target="hero", overview="overview")], camera=lens)


def _puzzles(level: Level) -> None:
    for position in EMBERS:
        components = [
            component("TAG", tag="Ember"),
            *trigger(0.7),
            hover(0.12, 2, spin=120),
            script("ember", quest="quest"),
            sound("shimmer", 0.35, loop=True, autoPlay=True, maxDistance=20),
            particles("ember"),
            particles("burst", autoStart=False),
        ]
        level.entity("Ember", position, components, props.ember(), shadow=False, light=lamp(LANTERNS["amber"], 50, 6))
    for x, z, text in HINTS:
        level.entity("Hint", (x, GROUND + 0.75, z), [*trigger(2), script("hint", quest="quest", text=text)])
    for x, z in ((-15, 1), (-13.5, -1.2), (11.6, 4.4)):
        body = component("RIGIDBODY", mass=12, friction=0.4, restitution=0, angularDamping=4)
        level.entity("Crate", (x, GROUND + 0.5, z), [component("COLLIDER"), body, script("crate")], props.crate())

    deck = [box_collider((3, 0.5, 3), (0, -0.25, 0)), component("RIGIDBODY", bodyType="ANIMATED", friction=1)]
    ferry = level.entity("Ferry", (29.05, GROUND, 7), [*deck, script("ferry", crossing=[8.9, 0, 0])], props.ferry())
    for x, z, colour in ((1, 1, "teal"), (-1, 1, "rose"), (1, -1, "gold"), (-1, -1, "violet")):
        light = lamp(LANTERNS[colour], 14, 5)
        level.entity("Lantern", (1.35 * x, 2.4, 1.35 * z), (), props.paper_lantern(colour), parent=ferry, light=light)

    frame = [box_collider((2.3, 2, 0.2), (0, 1, 0)), layer("Scenery")]
    sign = level.entity("Signpost", (4.7, GROUND, 24.5), frame, props.signpost(), yaw=-22)
    for text, height, size in (("Lantern Isle", 1.6, 0.32), ("Six embers open the gate.\nLight the beacon!", 1.16, 0.145)):
        label = component("MSDF_TEXT", text=text, size=size, color=[1, 0.78, 0.42, 1], thickness=0.1)
        level.entity("Sign text", (0, height, 0.07), [label], parent=sign)


def _guards(level: Level) -> None:
    for patrol in PATROLS:
        marks = {position: level.entity("Waypoint", position) for position in dict.fromkeys(patrol)}
        x, y, z = patrol[0]
        guard = level.entity(
            "Guard",
            (x, y + GUARD_HEIGHT / 2 + 0.02, z),
            [
                component("TAG", tag="Guard"),
                component("CHARACTER", height=GUARD_HEIGHT, radius=0.45),
                layer("Guards"),
                component("Sight", tag="Player", range=6, angle=64),
                script("guard", route=[marks[position] for position in patrol]),
                sound("hoot", 0.8),
            ],
        )
        level.entity("Guard model", (0, -GUARD_HEIGHT / 2, 0), [component("MODEL", file="guard.glb")], parent=guard)
        beam = {"type": "SPOT", "color": rgb(0xBFE8FF), "energy": 900, "range": 8, "spotSize": 1.12, "spotBlend": 0.15}
        level.entity("Guard lamp", (0, 0.6, -0.55), pitch=-28, parent=guard, light=beam)


def _summit(level: Level) -> None:
    piers = [box_collider((1.5, 6, 1.7), (x, 3, 0)) for x in (-2.95, 2.95)]
    gate = level.entity(
        "Gate", (0, SUMMIT + 0.5, -27), [*piers, script("gate", doors=["door", "door-2"]), sound("gate", 1, maxDistance=150)], props.gatehouse()
    )
    for x, yaw in ((-2.2, 0), (2.2, 180)):
        swings = [component("COLLIDER"), component("RIGIDBODY", bodyType="ANIMATED")]
        level.entity("Door", (x, 0, 0), swings, props.door(), yaw=yaw, parent=gate)
    for n in range(len(EMBERS)):
        position, light = (0.9 * n - 2.25, 4.85, 0.95), lamp(LANTERNS["amber"], 25, 5)
        level.entity("Socket", position, (), props.ember(), parent=gate, shadow=False, visible=False, light=light)
    visit = {"when": "TRIGGER_ENTER", "target": "quest", "message": "altar", "filterTag": "Player"}
    level.entity("Altar", (0, SUMMIT + 1.2, -32.5), trigger(1.8, eventMessages=[visit]))
    fire = [particles("beacon", autoStart=False)]
    flame, light = ball(0.9).made_of("Ember"), lamp(LANTERNS["amber"], 2500, 40)
    level.entity("Beacon", (0, SUMMIT + 13.9, -36), fire, flame, shadow=False, visible=False, light=light)
