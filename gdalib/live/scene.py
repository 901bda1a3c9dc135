"""Which artists of a figure have changed since the browser last saw it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import PathPatch
from matplotlib.text import Annotation

from gdalib.live.recorder import Drawing, Recorder


@dataclass
class Layer:
    """One artist as last drawn. Its family is itself and its parts, such as the labels of an axis."""

    key: int
    drawing: Drawing
    family: list[Artist]
    setting: object


class Scene:
    """A figure as a stack of layers, each redrawn only when matplotlib marks it stale or its axes move."""

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self.recorder = Recorder(figure)
        self.layers: dict[Artist, Layer] = {}
        self._keys = count()

    def frame(self, whole: bool = False) -> dict[str, Any]:
        """Return the order of all the layers, and the drawings of those that changed, or of all."""
        before, self.layers = self.layers, {}  # if an artist fails to draw, the next frame starts afresh
        layers, changed, drawn = {}, [], []
        for artist, view in self._stack(self.figure, self.figure.bbox.bounds):
            layer, setting = before.get(artist), (view, _unannounced(artist))
            if layer is None or layer.setting != setting or any(part.stale for part in layer.family):
                drawing = self.recorder.record(artist)
                key = layer.key if layer else next(self._keys)
                fresh = Layer(key, drawing, artist.findobj(), setting)
                if layer is None or layer.drawing != drawing:
                    changed.append(fresh)
                layer = fresh
                drawn += layer.family
            layers[artist] = layer
        for part in drawn:
            part.stale = False
        self.layers = layers
        sent = list(layers.values()) if whole else changed
        return {
            "size": self.figure.bbox.bounds[2:],
            "order": [layer.key for layer in layers.values()],
            "layers": [(layer.key, layer.drawing.operations, len(layer.drawing.data)) for layer in sent],
            "data": b"".join(layer.drawing.data for layer in sent),
        }

    def _stack(self, parent: Figure | SubFigure | Axes, view: object) -> Iterator[tuple[Artist, object]]:
        """Yield the visible artists in matplotlib's drawing order, each with the view that it depends on."""
        hidden: list[Artist] = [parent.patch]
        framed = True
        if isinstance(parent, Axes):
            view = (view, self._view(parent))
            framed = parent.axison and parent.get_frame_on()
            hidden += [] if framed else parent.spines.values()
            hidden += [] if parent.axison else [parent.xaxis, parent.yaxis]
        children = sorted((a for a in parent.get_children() if a not in hidden), key=Artist.get_zorder)
        for artist in [parent.patch] * framed + children:
            if not artist.get_visible():
                continue
            if isinstance(artist, SubFigure) or (isinstance(artist, Axes) and artist.name != "3d"):
                yield from self._stack(artist, view)
            else:
                yield artist, view

    def _view(self, ax: Axes) -> object:
        """Return all that maps the data of these axes to pixels."""
        locator: Any = ax.get_axes_locator()
        if locator or ax.get_aspect() != "auto":
            ax.apply_aspect(locator(ax, self.recorder) if locator else None)
        return ax.viewLim.bounds, ax.bbox.bounds, ax.get_xscale(), ax.get_yscale()


def _unannounced(artist: Artist) -> object:
    """Return what can change in an artist without matplotlib marking it stale."""
    if isinstance(artist, Annotation):
        return tuple(artist.xy)
    return artist.get_path() if isinstance(artist, PathPatch) else None
