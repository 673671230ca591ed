"""The figure of runs as an animated GIF."""

import io
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from symgd.pictures.descent import Drawing, Stroke
from symgd.pictures.extra import INK, STAMP

MOST_FRAMES = 60
DPI = 80


def film(drawing: Drawing) -> bytes:
    """The still parts are drawn once, and only the paths again for each frame."""
    figure, axes = drawing.figure, drawing.map
    figure.set_dpi(DPI)
    canvas = FigureCanvasAgg(figure)
    box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.85}
    counter = axes.text(0.03, 0.97, "", transform=axes.transAxes, va="top", color=INK, bbox=box)
    strokes: list[tuple[Stroke, Any, Any]] = [
        (each, each.line.get_xydata(), each.line.get_markevery()) for each in drawing.strokes
    ]
    marks = [line for line in axes.lines if line.get_zorder() >= 6]
    moving = {*marks, *(part for each in drawing.strokes for part in (each.line, each.head))}
    for artist in (*moving, counter):
        artist.set_animated(True)
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)

    frames = []
    for k in drawing.scene.frames(MOST_FRAMES):
        for stroke, points, dots in strokes:
            count = int(np.searchsorted(stroke.k, k, side="right"))
            stroke.line.set(data=points[:count].T, markevery=dots and dots[:count])
            stroke.head.set_data(points[count - 1 : count].T)
        counter.set_text(f"iteration {k:,}")
        canvas.restore_region(background)
        for artist in (*sorted(moving, key=lambda line: line.get_zorder()), counter):
            figure.draw_artist(artist)
        frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))

    first, *rest = _in_one_palette(frames)
    pace = max(100, min(500, 5000 // len(frames)))
    content = io.BytesIO()
    first.save(
        content,
        "GIF",
        save_all=True,
        append_images=rest,
        duration=[*[pace] * len(rest), 2000] if rest else 2000,
        loop=0,
        comment=STAMP,
        optimize=False,
    )
    return content.getvalue()


def _in_one_palette(frames: list[Image.Image]) -> list[Image.Image]:
    """The commonest colours exactly, which are the contours' bands, and a spread of the rest."""
    last = frames[-1]
    counts = sorted(last.getcolors(last.width * last.height) or [], reverse=True)
    common = np.ravel([colour for _, colour in counts[:64]]).tolist()
    finder = last.quantize(191, Image.Quantize.MAXCOVERAGE)
    palette = [*common, *(finder.getpalette() or [])[: 3 * 191]]
    finder.putpalette([value & ~3 for value in palette])  # Pillow matches the top six bits.
    indexed = [frame.quantize(palette=finder, dither=Image.Dither.NONE) for frame in frames]
    for frame in indexed:
        frame.putpalette(palette)
    return indexed
