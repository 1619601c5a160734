"""The game's palette. Colours are linear, as glTF and the manifest want them."""

Colour = tuple[float, float, float]


def rgb(code: int) -> Colour:
    """The linear form of an sRGB colour written as 0xRRGGBB."""
    red, green, blue = (_to_linear((code >> shift & 255) / 255) for shift in (16, 8, 0))
    return (red, green, blue)


def srgb_bytes(colour: Colour) -> bytes:
    return bytes(round(255 * _to_srgb(min(max(channel, 0.0), 1.0))) for channel in colour)


def mix(a: Colour, b: Colour, t: float) -> Colour:
    return (a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t, a[2] + (b[2] - a[2]) * t)


def shade(colour: Colour, factor: float) -> Colour:
    return (colour[0] * factor, colour[1] * factor, colour[2] * factor)


def _to_linear(channel: float) -> float:
    return channel / 12.92 if channel <= 0.04045 else float(((channel + 0.055) / 1.055) ** 2.4)


def _to_srgb(channel: float) -> float:
    return channel * 12.92 if channel <= 0.0031308 else float(1.055 * channel ** (1 / 2.4) - 0.055)


WHITE = rgb(0xFFFFFF)
INK = rgb(0x241F2E)
CREAM = rgb(0xF6E8CF)
GOLD = rgb(0xE8B04A)
LACQUER = rgb(0xC8402E)
TIMBER = rgb(0x5E4034)
PLANK = rgb(0xB08258)
STONE = rgb(0xA5A2AC)
SLATE = rgb(0x3D5F73)
LEAF = rgb(0x5B9A4E)
PINE = rgb(0x2F7059)
BLOSSOM = rgb(0xFFA0B0)
MAPLE = rgb(0xFF9448)

LANTERNS = {
    "amber": rgb(0xFFA640),
    "coral": rgb(0xFF5A3C),
    "rose": rgb(0xFF6FA8),
    "gold": rgb(0xFFD070),
    "teal": rgb(0x40E0D0),
    "violet": rgb(0xA57CFF),
}
