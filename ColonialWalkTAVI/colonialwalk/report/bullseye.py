"""Wall thickness in the 17 AHA segments, as a bull's-eye seen from the apex."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

_SCALE_MM = (2, 6, 10, 14, 18)
_SCALE_RGB = ((49, 84, 160), (150, 196, 222), (250, 244, 205), (243, 160, 90), (176, 36, 42))
_MISSING_RGB = (205, 205, 205)
_SIZE, _CENTRE = (460, 470), np.array([230, 212])
_RINGS = ((180, 6), (135, 6), (90, 4), (42, 1))  # outer radius and number of segments, from base to apex
_FINE = 2  # drawn this much larger, for smooth edges


def bullseye_png(thickness_mm: Sequence[float | None]) -> bytes:
    image = Image.new("RGB", (_FINE * _SIZE[0], _FINE * _SIZE[1]), "white")
    draw = ImageDraw.Draw(image)
    values = iter(thickness_mm)
    for radius, count in _RINGS:
        box = [*(_FINE * (_CENTRE - radius)), *(_FINE * (_CENTRE + radius))]
        for n in range(count):
            # Anterior is at the top, and the numbers run on through the septum, on the left.
            value_mm, degrees = next(values), -90 - 360 * n / count
            if count > 1:
                draw.pieslice(
                    box, degrees - 180 / count, degrees + 180 / count, _colour(value_mm), "white", 2 * _FINE
                )
            else:
                draw.ellipse(box, _colour(value_mm), "white", 2 * _FINE)
            way = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
            text = "-" if value_mm is None else f"{value_mm:.1f}"
            dark = value_mm is not None and not 4 < value_mm < 16
            _write(draw, _CENTRE + (count > 1) * (radius - 23) * way, text, 16, "white" if dark else "black")
    for name, offset in {
        "Anterior": (0, -195),
        "Inferior": (0, 194),
        "Septal": (-205, 0),
        "Lateral": (205, 0),
    }.items():
        _write(draw, _CENTRE + offset, name, 13)
    _draw_scale(draw)
    png = io.BytesIO()
    image.reduce(_FINE).save(png, "PNG", compress_level=1)
    return png.getvalue()


def _colour(value_mm: float | None) -> tuple[int, ...]:
    if value_mm is None:
        return _MISSING_RGB
    return tuple(round(np.interp(value_mm, _SCALE_MM, channel)) for channel in zip(*_SCALE_RGB, strict=True))


def _draw_scale(draw: ImageDraw.ImageDraw) -> None:
    left, step, top = 170, 15, 430
    for n, value_mm in enumerate(range(_SCALE_MM[0], _SCALE_MM[-1] + 1)):
        x = left + n * step
        draw.rectangle([_FINE * x, _FINE * top, _FINE * (x + step), _FINE * (top + 14)], _colour(value_mm))
        if value_mm in _SCALE_MM:
            _write(draw, np.array([x + step / 2, top + 25]), str(value_mm), 13)
    _write(draw, np.array([95, top + 7]), "Wall thickness, mm", 13)


def _write(
    draw: ImageDraw.ImageDraw, position: np.ndarray, text: str, size: int, colour: str = "black"
) -> None:
    draw.text(tuple(_FINE * position), text, colour, ImageFont.load_default(_FINE * size), "mm")
