"""A network's view of a photo as a model's features."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.features.base import MAX_VALUES, Features
from pfdp.io.images.photo import Photo
from pfdp.kernels.filters import gaussian
from pfdp.runtime.onnx_graph import Network


@dataclass(frozen=True)
class Embedding(Features):
    """`graph` takes float32 RGB (N, H, W, 3) from 0 to 255 and gives (N, values). `sigma` blurs the image first."""

    kind: ClassVar = "embedding"
    graph: bytes = field(repr=False)
    sigma: float = 0

    @cached_property
    def _network(self) -> Network:
        return Network(self.graph)

    @cached_property
    def names(self) -> list[str]:
        count = arguments.whole(self._network.output_shape[1], "the network's outputs", 1, MAX_VALUES)
        return [f"the network: {index}" for index in range(count)]

    def __call__(self, photo: Photo) -> Array:
        image = gaussian(photo.pixels, self.sigma, workers=1)
        return np.asarray(self._network(image[np.newaxis])[0])
