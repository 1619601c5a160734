"""Synthesises every sound, as 16-bit mono WAV."""

import io
import math
import random
import struct
import wave
from collections.abc import Callable, Iterable

RATE = 22050
Samples = list[float]


def _render(seconds: float, wave_at: Callable[[float], float]) -> Samples:
    """Samples a function of time, with ends eased so that they do not click."""
    count = round(seconds * RATE)
    return [wave_at(n / RATE) * min(1, n / 40, (count - n) / 400) for n in range(count)]


def _pitch(semitones: float) -> float:
    """Hertz, counting from the D above middle C."""
    return float(293.66 * 2 ** (semitones / 12))


def _partials(hertz: float, seconds: float, partials: list[tuple[float, float, float]]) -> Samples:
    """Decaying sines, each given as a multiple of `hertz`, a level and a decay rate."""
    return _render(
        seconds,
        lambda t: sum(level * math.exp(-decay * t) * math.sin(math.tau * hertz * k * t) for k, level, decay in partials),
    )


def _bell(semitones: float, seconds: float = 1.2) -> Samples:
    return _partials(_pitch(semitones), seconds, [(1, 1, 4.5 / seconds), (2.76, 0.25, 9), (5.4, 0.08, 16)])


def _pluck(semitones: float) -> Samples:
    return _partials(_pitch(semitones), 2.0, [(1, 1, 2.4), (2, 0.45, 4), (3, 0.25, 7), (4, 0.1, 11)])


def _glide(start: float, end: float, seconds: float) -> Samples:
    """A soft tone that slides between two frequencies."""
    return _render(
        seconds,
        lambda t: math.sin(math.tau * (start + (end - start) * t / seconds / 2) * t) * math.sin(math.pi * t / seconds),
    )


def _hiss(seconds: float, brightness: float, level: Callable[[float], float], seed: int) -> Samples:
    """Low-passed noise; `brightness` is 0 to 1."""
    dice = random.Random(seed)
    first = second = 0.0

    def sample(t: float) -> float:
        nonlocal first, second
        first += (dice.uniform(-1, 1) - first) * brightness
        second += (first - second) * brightness
        return second * level(t) / math.sqrt(brightness)

    return _render(seconds, sample)


def _mix(parts: Iterable[tuple[float, float, Samples]], loop: float | None = None) -> Samples:
    """Adds (start, level, samples) parts. In a loop of so many seconds, what overruns wraps to the start."""
    placed = [(round(start * RATE), level, samples) for start, level, samples in parts]
    total = [0.0] * (round(loop * RATE) if loop else max(start + len(samples) for start, _, samples in placed))
    for start, level, samples in placed:
        for n, sample in enumerate(samples, start):
            total[n % len(total)] += level * sample
    return total


def _thud(hertz: float, grit: float, seed: int) -> Samples:
    body = _partials(hertz, 0.18, [(1, 1, 30)])
    return _mix([(0, 0.6, body), (0, 1, _hiss(0.18, grit, lambda t: math.exp(-26 * t), seed))])


def _sea() -> Samples:
    def swell(seed: int, brightness: float) -> Samples:
        return _hiss(6, brightness, lambda t: math.sin(math.pi * (t / 6) ** 0.7) ** 2, seed)

    return _mix([(0, 1, swell(1, 0.07)), (1, 0.3, swell(2, 0.3)), (3.4, 0.8, swell(3, 0.05)), (4.3, 0.2, swell(4, 0.25))], 7)


def _crickets() -> Samples:
    def chirp(hertz: float) -> Samples:
        return _render(0.15, lambda t: math.sin(math.tau * hertz * t) * math.sin(math.pi * t / 0.05) ** 4)

    near = [(start, 1.0, chirp(4300)) for start in (0.1, 0.6, 1.1, 2.1, 2.6)]
    return _mix(near + [(0.3 + 0.375 * n, 0.35, chirp(3700)) for n in range(8)], 3)


def _shimmer() -> Samples:
    return _mix([(0.25 * n, 1 - 0.08 * n, _bell(note, 0.9)) for n, note in enumerate((24, 31, 26, 33, 28, 31))], 1.5)


def _music() -> Samples:
    """Eight slow bars on a pentatonic scale, with an echo."""
    beat, rest = 0.4, None
    tune = [
        *(12, rest, 9, 7, 9, rest, rest, 4),
        *(7, rest, 4, 2, 4, rest, rest, rest),
        *(2, 4, 7, rest, 9, rest, 12, 14),
        *(9, rest, rest, 7, rest, rest, rest, rest),
        *(16, rest, 14, 12, 14, rest, rest, 9),
        *(12, rest, 9, 7, 9, rest, rest, rest),
        *(4, 7, 9, rest, 7, rest, 4, 2),
        *(0, rest, rest, rest, rest, rest, 7, 9),
    ]
    notes = [(n, 1.0, note) for n, note in enumerate(tune) if note is not None]
    for bar, root in enumerate((-12, -15, -19, -17, -12, -15, -19, -12)):
        notes += [(8 * bar + 2 * n, 0.55, root + step) for n, step in enumerate((0, 7, 12))]
    plucks = {note: _pluck(note) for _, _, note in notes}
    dry = _mix([(n * beat, level, plucks[note]) for n, level, note in notes], len(tune) * beat)
    return _mix([(0, 1, dry), (1.5 * beat, 0.28, dry), (3 * beat, 0.1, dry)], len(tune) * beat)


def _wav(samples: Samples) -> bytes:
    gain = 0.8 * 32767 / max(map(abs, samples))
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, RATE, len(samples), "NONE", ""))
        writer.writeframes(struct.pack(f"<{len(samples)}h", *(round(sample * gain) for sample in samples)))
    return file.getvalue()


def all_sounds() -> dict[str, bytes]:
    splash = _hiss(0.8, 0.45, lambda t: min(t * 30, 1) * math.exp(-5.5 * t), 8)
    rumble = _hiss(2.6, 0.02, lambda t: math.sin(math.pi * t / 2.6) * (1 + 0.4 * math.sin(50 * t)), 9)
    sounds = {
        "step": _thud(130, 0.2, 5),
        "jump": _glide(330, 640, 0.14),
        "dig": _mix([(0, 1, _thud(90, 0.5, 6)), (0.08, 0.7, _thud(110, 0.6, 7))]),
        "place": _thud(170, 0.08, 7),
        "splash": _mix([(0, 1, splash), (0.02, 0.4, _glide(420, 140, 0.16)), (0.3, 0.15, _glide(500, 900, 0.07))]),
        "ember": _mix((0.07 * n, 1, _bell(note)) for n, note in enumerate((12, 16, 19, 24))),
        "shimmer": _shimmer(),
        "hoot": _mix([(0, 0.8, _glide(400, 440, 0.16)), (0.2, 1, _glide(470, 380, 0.36))]),
        "caught": _mix((0.13 * n, 1, _bell(note, 0.6)) for n, note in enumerate((7, 3, -2))),
        "gate": _mix([(0, 1, rumble), (0, 0.5, _bell(-12, 2.6)), (0, 0.3, _bell(-5, 2.6))]),
        "win": _mix((0.15 * n, 1, _bell(note, 1.8)) for n, note in enumerate((0, 4, 7, 12, 9, 12, 16, 19, 24))),
        "sea": _sea(),
        "crickets": _crickets(),
        "music": _music(),
    }
    return {name: _wav(samples) for name, samples in sounds.items()}
