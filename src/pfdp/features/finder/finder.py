"""Finds a subject, such as a throat, in a photo."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pfdp import arguments
from pfdp.array_types import Array, Box
from pfdp.features.finder.cells import CELL_CHANNELS, WINDOW_FIELDS, turned_clockwise
from pfdp.features.finder.layers import LAYER_STRUCT, OUTPUT_UNIT, Layer
from pfdp.features.flat import FlatWriter
from pfdp.io.images.frame import Frame
from pfdp.io.images.photo import Photo, Sighting
from pfdp.io.images.reading import Source, read_for_search
from pfdp.runtime import isa

#: These mirror `core/finder/proposals.pxi` and `core/finder/finder.pxi`.
SUBJECT_CELLS = 10
TEMPLATE_CELLS = 8
SHAPES = 2
NETWORK_CELLS = 12
NETWORK_OUTPUTS = 5
_MOST_LAYERS = 8
_SETTINGS = ("threshold", "certain", "size_cost", "turn_cost")
_TEMPLATES_STRUCT = np.dtype([("bank", LAYER_STRUCT), ("heights", "f4", SHAPES), ("smallest", "f4")])
FINDER_STRUCT = np.dtype(
    [
        ("templates", _TEMPLATES_STRUCT),
        ("threshold", "f4"),
        ("certain", "f4"),
        ("size_cost", "f4"),
        ("turn_cost", "f4"),
        ("searches_upright", "i4"),
        ("depth", "i4"),
        ("layers", LAYER_STRUCT, _MOST_LAYERS),
    ]
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Found:
    """Where a subject is.

    Attributes
    ----------
    box : (int, int, int, int)
        (top, left, bottom, right), half open, in the upright photo's own pixels.
    turn : int
        The counter-clockwise quarter turns that make the subject upright, as in ``numpy.rot90(crop, turn)``.
    score : float
        The finder's log odds that the box holds a subject.

    Examples
    --------
    >>> import pfdp
    >>> found = pfdp.Found(box=(10, 20, 110, 180), turn=0, score=4.5)
    >>> top, left, bottom, right = found.box
    >>> right - left
    160
    """

    box: Box
    turn: int
    score: float


@dataclass(frozen=True, eq=False)
class SlidingTemplates:
    """The first stage: a template for each shape of subject, which slides over a pyramid at all four turns."""

    #: Upright, with an output for each shape.
    layer: Layer
    #: Of each shape, over its width.
    heights: tuple[float, ...]
    #: The narrowest subject, over the photo's shorter side.
    smallest: float

    def __post_init__(self) -> None:
        shape = (TEMPLATE_CELLS, TEMPLATE_CELLS, CELL_CHANNELS, SHAPES)
        if self.layer.weights.shape != shape or len(self.heights) != SHAPES:
            raise ValueError(f"a finder's templates have the shape {shape}, and {SHAPES} heights")
        for height in self.heights:
            arguments.number(height, "a template's height", 0.4, 2)
        arguments.number(self.smallest, "the smallest subject", 0.1, 1)

    def flatten(self, writer: FlatWriter) -> tuple[Any, ...]:
        turns = [self.layer.weights]
        for _ in range(3):
            turns.append(turned_clockwise(turns[-1]))
        weights = np.stack(turns, axis=-1).reshape(*turns[0].shape[:3], 4 * SHAPES)
        bank = replace(self.layer, weights=weights, biases=self.layer.biases.repeat(4))
        return bank.flatten(writer), self.heights, self.smallest

    @cached_property
    def _flat(self) -> NDArray[np.uint8]:
        writer = FlatWriter(_TEMPLATES_STRUCT)
        writer.header[()] = self.flatten(writer)
        return writer.finish()

    def propose(self, photo: Array, most: int) -> NDArray[np.float32]:
        """The best distinct windows of an RGB photo, the best first."""
        windows = np.empty((most, WINDOW_FIELDS), np.float32)
        return windows[: isa.core.propose_windows(self._flat, photo, windows)]

    def to_json(self) -> dict[str, Any]:
        return {"heights": self.heights, "smallest": self.smallest, "layer": self.layer}


@dataclass(frozen=True, eq=False, repr=False)
class Finder:
    """Finds one kind of subject in photos, at any quarter turn, down to a quarter of the photo's shorter side.

    Get one from `pfdp.learn.fit_finder`, or as a model's ``finder``.

    Attributes
    ----------
    templates : SlidingTemplates
        The first stage, which proposes windows.
    layers : tuple of Layer
        The second stage: a small network that scores a window and moves its edges.
    threshold : float
        The least score of a subject.
    certain : float
        A score for the photo as a whole from which it is taken for a close-up, without a search.
    size_cost, turn_cost : float
        What a window loses from its score for being small or turned. A photo holds many more such windows than large
        upright ones, so they need more evidence.
    searches_upright : bool
        Whether a turned subject is sought again in the photo turned upright, so that its box hardly depends on how
        the camera was held.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> finder = pfdp.load_model("throat").finder
    >>> print(finder.find(np.zeros((480, 640, 3), np.uint8)))
    None
    """

    templates: SlidingTemplates
    layers: tuple[Layer, ...]
    threshold: float
    certain: float
    size_cost: float = 0
    turn_cost: float = 0
    searches_upright: bool = False

    def __post_init__(self) -> None:
        for name in _SETTINGS:
            arguments.number(getattr(self, name), f"the finder's {name}", -1e6, 1e6)
        if not isinstance(self.searches_upright, bool):
            raise ValueError(f"the finder's searches_upright must be true or false, not {self.searches_upright!r}")
        arguments.whole(len(self.layers), "the number of the finder's layers", 1, _MOST_LAYERS)
        side, channels = NETWORK_CELLS, CELL_CHANNELS
        for layer in self.layers:
            if layer.inputs != channels or layer.side > side or channels % OUTPUT_UNIT:
                raise ValueError("the finder's layers do not fit together")
            side, channels = side - layer.side + 1, layer.outputs
            if layer.pooled:
                side //= 2
        if (side, channels) != (1, NETWORK_OUTPUTS) or self.layers[-1].pooled:
            raise ValueError(f"the finder's last layer must give {NETWORK_OUTPUTS} numbers")

    def find(self, image: Source) -> Found | None:
        """Find the likeliest subject in an image.

        Parameters
        ----------
        image : path, bytes, binary file, numpy.ndarray or Frame
            An image file, or uint8 pixels of any size.

        Returns
        -------
        Found or None
            The subject's box, turn and score, or None if there is none in view.

        Raises
        ------
        ImageError
            If the image cannot be read.

        Examples
        --------
        >>> import numpy as np, pfdp
        >>> from pfdp.cli.synthetic import draw_throat
        >>> sideways = np.rot90(draw_throat(False, seed=1), -1)
        >>> pfdp.load_model("throat").finder.find(sideways).turn
        1
        """
        photo = Photo(image, image.size) if isinstance(image, Frame) else read_for_search(image)
        best = self.best_window(photo.pixels, photo.original)
        return best if best.score >= np.float32(self.threshold) else None

    def best_window(self, pixels: Array | Frame, original: tuple[int, int] | None = None) -> Found:
        """The likeliest window of uint8 RGB pixels, however low its score, in a photo of the size `original`."""
        size = pixels.size if isinstance(pixels, Frame) else pixels.shape[:2]
        box, turn, score = isa.core.find(self._flat, pixels, original or size)
        return Found(box=box, turn=turn, score=score)

    def cut_out(self, photo: Photo | Photo[Frame], size: tuple[int, int]) -> Photo:
        """The upright subject of an RGB photo at `size`, or all of the photo if there is none."""
        pixels = np.empty((*size, 3), np.uint8)
        box, turn = isa.core.prepare(self._flat, photo, pixels)
        sighting = Sighting.NOT_SEEN if box is None else Sighting.SEEN
        return Photo(pixels, photo.original, name=photo.name, sighting=sighting, box=box, turn=turn)

    def flatten(self, writer: FlatWriter) -> tuple[Any, ...]:
        """Add the arrays to a flat model, and return the fields of `FINDER_STRUCT`."""
        layers = np.zeros(_MOST_LAYERS, LAYER_STRUCT)
        layers[: len(self.layers)] = [layer.flatten(writer) for layer in self.layers]
        settings = [getattr(self, name) for name in _SETTINGS]
        return self.templates.flatten(writer), *settings, self.searches_upright, len(self.layers), layers

    @cached_property
    def _flat(self) -> NDArray[np.uint8]:
        writer = FlatWriter(FINDER_STRUCT)
        writer.header[()] = self.flatten(writer)
        return writer.finish()

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in (*_SETTINGS, "searches_upright", "templates", "layers")}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Finder:
        first = data["templates"]
        templates = SlidingTemplates(Layer.from_json(first["layer"]), tuple(first["heights"]), first["smallest"])
        layers = tuple(Layer.from_json(layer) for layer in data["layers"])
        settings = {name: data[name] for name in _SETTINGS}
        return cls(templates, layers, **settings, searches_upright=data.get("searches_upright", False))
