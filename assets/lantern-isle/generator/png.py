"""Writes PNG files."""

import struct
import zlib
from collections.abc import Callable


def encode(width: int, height: int, pixel: Callable[[int, int], bytes]) -> bytes:
    """`pixel(x, y)` gives three bytes for RGB or four for RGBA; y counts from the top."""
    rows = [b"".join(pixel(x, y) for x in range(width)) for y in range(height)]
    channels = len(rows[0]) // width
    # Filter 1 stores each byte less its left neighbour, which suits gradients.
    filtered = b"".join(b"\1" + bytes((a - b) & 255 for a, b in zip(row, bytes(channels) + row)) for row in rows)
    header = struct.pack(">IIBBBBB", width, height, 8, {3: 2, 4: 6}[channels], 0, 0, 0)
    chunks = ((b"IHDR", header), (b"IDAT", zlib.compress(filtered, 9)), (b"IEND", b""))
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data)) for kind, data in chunks
    )
