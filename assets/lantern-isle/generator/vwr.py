"""Writes VWR voxel worlds, version 2."""

import struct
from collections.abc import Mapping
from itertools import product

CHUNKS = 10
EDGE = 10
# Cell (0, 0, 0) of the file is centred on (-50, 0, -50) in the level.
OFFSET = CHUNKS * EDGE // 2
HEADER_BYTES, ROW_BYTES = 40, 20


def encode(blocks: Mapping[tuple[int, int, int], int]) -> bytes:
    """`blocks` maps level coordinates to block types."""
    blobs_start = HEADER_BYTES + ROW_BYTES * CHUNKS**3
    header = struct.pack("<4s4B3I20x", b"VWR1", 2, EDGE, CHUNKS, 1, CHUNKS**3, HEADER_BYTES, blobs_start)
    table, blobs = bytearray(), bytearray()
    for cz, cy, cx in product(range(CHUNKS), repeat=3):
        cells = [
            blocks.get((cx * EDGE + x - OFFSET, cy * EDGE + y, cz * EDGE + z - OFFSET), 0)
            for z, y, x in product(range(EDGE), repeat=3)
        ]
        blob = _chunk(cells) if any(cells) else b""
        table += struct.pack("<QI4H", blobs_start + len(blobs) if blob else 0, len(blob), cx, cy, cz, not blob)
        blobs += blob
    return header + table + blobs


def _chunk(cells: list[int]) -> bytes:
    palette = sorted(set(cells))
    bits = max(1, (len(palette) - 1).bit_length())
    length = 8 * -(-len(cells) * bits // 64)
    stream = sum(palette.index(cell) << n * bits for n, cell in enumerate(cells))
    header = struct.pack("<4s4B2H3I", b"VCH1", 2, EDGE, bits, 0, len(palette), 0, len(cells), length, 0)
    return header + struct.pack(f"<{len(palette)}H", *(kind * 16 for kind in palette)) + stream.to_bytes(length, "little")
