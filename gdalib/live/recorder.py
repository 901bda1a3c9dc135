"""A matplotlib renderer that writes down what an artist draws, for canvas.js to replay.

matplotlib reduces every artist to shapes, text and images, so those are the only three operations.
Coordinates are the figure's pixels, with y upwards. Arrays go into one block of bytes, and an operation
holds [offset, length] in their place.
"""

import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.image import AxesImage
from matplotlib.path import Path
from matplotlib.transforms import BboxBase, Transform
from numpy.typing import ArrayLike, DTypeLike, NDArray

OVERSAMPLING = 2  # pixels that matplotlib has to paint itself stay sharp on a high-density screen


class Drawing(NamedTuple):
    """What one artist drew."""

    operations: list[dict[str, Any]]
    data: bytes


class NeedsPixels(Exception):
    """The artist uses something that the canvas lacks, such as hatching or a curved clip."""


class Recorder(RendererBase):
    """Turns the artists of one figure into Drawings."""

    def __init__(self, figure: Figure) -> None:
        super().__init__()
        self.figure = figure
        self.operations: list[dict[str, Any]] = []
        self.data = bytearray()

    def record(self, artist: Artist) -> Drawing:
        """Return what the artist draws: as shapes where possible, and otherwise as pixels."""
        self.operations, self.data = [], bytearray()
        try:
            if type(artist) is AxesImage and _is_plain(artist):
                self._coarse_image(artist)
            else:
                artist.draw(self)
        except NeedsPixels:
            self.operations, self.data = [], bytearray()
            self._rasterise(artist)
        return Drawing(self.operations, bytes(self.data))

    def _pack(self, values: ArrayLike, dtype: DTypeLike = np.float64) -> tuple[int, int]:
        array, offset = np.asarray(values, dtype), len(self.data)
        self.data += array.tobytes() + bytes(-array.nbytes % 8)  # typed arrays need aligned offsets
        return offset, array.size

    def _add(self, kind: str, clip: BboxBase | None, **fields: Any) -> None:
        self.operations.append({"kind": kind, "clip": self._pack(clip.bounds if clip else ()), **fields})

    def _shapes(
        self,
        gc: GraphicsContextBase,
        paths: Sequence[Path],
        matrices: ArrayLike,
        offsets: ArrayLike,
        fills: ArrayLike,
        strokes: ArrayLike,
        widths: ArrayLike,
        dashes: Sequence[tuple[float, Any]],
    ) -> None:
        """Every list is cycled through, as in a matplotlib Collection."""
        if gc.get_hatch() or gc.get_sketch_params():
            raise NeedsPixels
        sizes, point = [len(path) for path in paths], self.points_to_pixels(1)
        codes = [b"\0" * len(path) if path.codes is None else bytes(path.codes) for path in paths]  # type: ignore[arg-type]
        self._add(
            "shapes",
            _clip(gc),
            sizes=self._pack(sizes),
            vertices=self._pack(np.concatenate([path.vertices for path in paths])),
            codes=self._pack(np.frombuffer(b"".join(codes), np.uint8), np.uint8),
            matrices=self._pack(matrices),
            offsets=self._pack(np.ma.filled(offsets, np.nan)),
            fills=self._pack(fills),
            strokes=self._pack(strokes),
            widths=self._pack(np.multiply(widths, point)),
            dashes=[
                [] if lengths is None else [float(x * point) for x in (start, *lengths)]
                for start, lengths in dashes
            ],
            cap=gc.get_capstyle().replace("projecting", "square"),
            join=gc.get_joinstyle(),
        )

    def _stamp(self, gc: GraphicsContextBase, path: Path, transform: Transform, at: Any, face: Any) -> None:
        """One path in one style, drawn at each offset."""
        if face is not None and (gc.get_forced_alpha() or len(face) == 3):
            face = (*face[:3], gc.get_alpha())
        fill, matrix = () if face is None else face, transform.get_matrix()
        self._shapes(gc, [path], matrix, at, fill, gc.get_rgb(), gc.get_linewidth(), [gc.get_dashes()])

    def _image(self, clip: BboxBase | None, rgba: NDArray[Any], extent: ArrayLike, smooth: bool) -> None:
        """The extent is (x, y) of the corner of the first pixel, then of the last."""
        pixels = self._pack(rgba, np.uint8)
        self._add("image", clip, pixels=pixels, width=rgba.shape[1], extent=self._pack(extent), smooth=smooth)

    def _coarse_image(self, image: AxesImage) -> None:
        """Send an image at its own size, and leave the slow work of enlarging it to the browser."""
        left, right, first, last = image.get_extent()
        if image.origin == "upper":
            first, last = last, first
        rgba = image.to_rgba(image.get_array(), bytes=True)  # type: ignore[arg-type]
        if image.get_alpha() is not None:
            rgba = np.dstack([rgba[..., :3], rgba[..., 3] * np.asarray(image.get_alpha())])
        extent = image.get_transform().transform([(left, first), (right, last)])
        smooth = image.get_interpolation() == "bilinear"
        self._image(image.get_clip_box() if image.get_clip_on() else None, rgba, extent, smooth)

    def _rasterise(self, artist: Artist) -> None:
        dpi = self.figure.dpi
        self.figure.dpi = dpi * OVERSAMPLING
        try:
            agg = RendererAgg(int(self.figure.bbox.width), int(self.figure.bbox.height), self.figure.dpi)
            artist.draw(agg)
        finally:
            self.figure.dpi = dpi
        rgba = np.asarray(agg.buffer_rgba())[::-1]
        rows, columns = (np.flatnonzero(rgba[..., 3].any(axis)) for axis in (1, 0))
        if len(rows):
            x0, y0, x1, y1 = columns[0], rows[0], columns[-1] + 1, rows[-1] + 1
            self._image(None, rgba[y0:y1, x0:x1], np.divide([x0, y0, x1, y1], OVERSAMPLING), smooth=True)

    # What follows is matplotlib's interface to a renderer.

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        self._stamp(gc, path, transform, np.zeros(2), rgbFace)

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        self._stamp(gc, marker_path, marker_trans, trans.transform(path.vertices), rgbFace)

    def draw_path_collection(self, gc: GraphicsContextBase, *collection: Any, **hatching: Any) -> None:  # type: ignore[override]
        master, paths, transforms, offsets, offset_transform, *style = collection
        if len(paths):
            matrices = master.get_matrix() @ transforms if len(transforms) else master.get_matrix()
            at = offset_transform.transform(offsets) if len(offsets) else np.zeros(2)
            self._shapes(gc, paths, matrices, at, *style[:4])

    def draw_image(self, gc: GraphicsContextBase, x: float, y: float, im: Any, transform: Any = None) -> None:
        height, width = np.divide(im.shape[:2], OVERSAMPLING)
        self._image(_clip(gc), im, (x, y, x + width, y + height), smooth=True)

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        font = get_font(findfont(prop))
        if ismath or font.family_name != "DejaVu Sans":  # as outlines: the browser lacks these fonts
            super().draw_text(gc, x, y, s, prop, angle, ismath)
            return
        size = self.points_to_pixels(prop.get_size_in_points())
        width = self.get_text_width_height_descent(s, prop, False)[0]
        style = font.style_name.replace("Book", "")
        place, colour = self._pack((x, y, angle, size, width)), self._pack(gc.get_rgb())
        self._add("text", _clip(gc), text=s, style=style, place=place, colour=colour)

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> tuple[float, ...]:  # type: ignore[override]
        if not ismath and not (s.isascii() and s.isprintable()):
            font = get_font(findfont(prop))
            s = "".join(c if font.get_char_index(ord(c)) else _stand_in(c) for c in s)
        return super().get_text_width_height_descent(s, prop, ismath)

    def draw_gouraud_triangles(self, *triangles: Any) -> None:  # type: ignore[override]
        raise NeedsPixels

    def start_filter(self) -> None:
        raise NeedsPixels

    def points_to_pixels(self, points: Any) -> Any:
        return points * self.figure.dpi / 72

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.figure.bbox.width, self.figure.bbox.height

    def get_image_magnification(self) -> float:
        return OVERSAMPLING

    def option_image_nocomposite(self) -> bool:
        return True

    def flipy(self) -> bool:
        return False


def _clip(gc: GraphicsContextBase) -> BboxBase | None:
    if gc.get_clip_path()[0] is not None:
        raise NeedsPixels
    return gc.get_clip_rectangle()


def _is_plain(image: AxesImage) -> bool:
    """Can the browser stretch this image over an upright rectangle, and get what matplotlib would?"""
    transform, array = image.get_transform(), image.get_array()
    upright = transform.is_affine and not transform.get_matrix()[[0, 1], [1, 0]].any()
    simple = (
        image.get_interpolation() in ("auto", "none", "nearest", "bilinear") and not image.get_clip_path()
    )
    return upright and simple and array is not None and max(array.shape) <= 256 and image.get_visible()


def _stand_in(character: str) -> str:
    """Something as wide as a character that matplotlib's font lacks, and that the browser will find."""
    if unicodedata.category(character) in ("Mn", "Cf", "Cc"):
        return ""
    return "W" if unicodedata.east_asian_width(character) in "WF" else "n"
