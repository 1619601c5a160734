"""The manifest's scene settings: the look, the collision layers and the controls."""

import math

from colours import rgb
from glb import Json
from textures import SKY_HEADROOM, SUNSET_BEARING

LAYERS = ["Default", "Scenery", "Hero", "Guards", "Triggers"]
MATERIALS = [{"name": name, "file": f"materials/{name.lower()}.glsl"} for name in ("Sea", "Reflection")]


def _key(name: str) -> Json:
    return {"device": "KEYBOARD", "control": name}


def _mouse(control: str) -> Json:
    return {"device": "MOUSE", "control": control}


def _pad(control: str, index: int) -> Json:
    return {"device": "GAMEPAD", "control": control, "index": index}


def _keys(*names: str) -> Json:
    return {"composite": "2DVECTOR", "parts": dict(zip(("up", "left", "down", "right"), map(_key, names)))}


def _action(name: str, control_type: str, *bindings: Json) -> Json:
    kind = "BUTTON" if control_type == "BUTTON" else "VALUE"
    return {"name": name, "type": kind, "controlType": control_type, "bindings": bindings}


def _collide(a: str, b: str) -> bool:
    # Foxes share checkpoints and narrow bridges, so they pass through each other.
    if a == b == "Hero":
        return False
    return "Triggers" not in (a, b) or "Hero" in (a, b)


def scene() -> Json:
    actions = [
        _action("Move", "VECTOR2", _keys(*"wasd"), _keys("arrowup", "arrowleft", "arrowdown", "arrowright"), _pad("stick", 0)),
        _action("Look", "VECTOR2", _mouse("delta"), _keys(*"ijkl"), _pad("stick", 1)),
        _action("Jump", "BUTTON", _key("space"), _pad("button", 0)),
        _action("Sprint", "BUTTON", _key("shift"), _pad("button", 10)),
        _action("Dig", "BUTTON", _key("e"), _mouse("left"), _pad("button", 2)),
        _action("Place", "BUTTON", _key("q"), _mouse("right"), _pad("button", 3)),
        _action("Pause", "BUTTON", _key("escape"), _key("p"), _pad("button", 9)),
    ]
    return {
        "environment": {"file": "sky.png", "intensity": SKY_HEADROOM, "rotationY": math.radians(SUNSET_BEARING), "createSkybox": True, "skyboxIgnoreFog": True},
        "ambientColor": rgb(0x304868),
        "fog": {"mode": "EXP2", "color": rgb(0x8A5E8C), "density": 0.003},
        "postProcessing": {
            "defaultPipeline": True,
            "fxaa": True,
            "msaaSamples": 4,
            "toneMappingType": "ACES",
            "exposure": 1.0,
            "bloom": {"enabled": True, "threshold": 0.8, "intensity": 0.8, "kernel": 96},
            "vignette": {"enabled": True, "weight": 1.0},
        },
        "collisionLayers": {"layers": LAYERS, "matrix": [[_collide(a, b) for b in LAYERS] for a in LAYERS]},
        "inputActions": {"maps": [{"name": "Player", "actions": actions}]},
    }
