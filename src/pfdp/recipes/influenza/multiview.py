"""The multi-view network, and the multimodal one that grows out of it. Its constants were set by trial."""

import copy
from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor, nn

from pfdp.learn.backbone import Backbone

type Pooling = Literal["mean", "max"]

#: The hidden units on the clinical values.
_CLINICAL_UNITS = 32
#: The share of the pooled features that is dropped in training.
_DROPOUT = 0.2
#: Local contrast is against the mean of 3x3 blocks of 4x4 pixels.
_BLOCK_SIDE = 4
_BLOCKS_AROUND = 3
#: The weights of the input's three parts. Saved models' heat maps are drawn with these too.
_COLOUR_GAIN = 2
_LIGHT_DETAIL_GAIN = 3
_COLOUR_DETAIL_GAIN = 15


def pool_views(features: Tensor, present: Tensor, pooling: Pooling) -> Tensor:
    """From (patients, views, width) to (patients, width), whatever the order of the views or the padding holds."""
    present = present[..., None]
    if pooling == "max":
        return features.masked_fill(~present, -torch.inf).amax(dim=1)
    return features.masked_fill(~present, 0).sum(dim=1) / present.sum(dim=1)


def with_contrast(images: Tensor) -> Tensor:
    """Grey-world colour plus amplified local contrast, of (N, 3, H, W). A few hundred photos cannot teach this."""
    channel_means = images.mean(dim=(2, 3), keepdim=True) + 1  # never 0
    blocks = nn.functional.avg_pool2d(images, _BLOCK_SIDE)
    surroundings = nn.functional.avg_pool2d(
        blocks, _BLOCKS_AROUND, stride=1, padding=_BLOCKS_AROUND // 2, count_include_pad=False
    )
    detail = images - nn.functional.interpolate(surroundings, images.shape[2:], mode="bilinear")
    detail = detail / channel_means.mean(dim=1, keepdim=True)
    light_detail = detail.mean(dim=1, keepdim=True)
    colour_detail = detail - light_detail
    colour = images / channel_means - 1
    return _COLOUR_GAIN * colour + _LIGHT_DETAIL_GAIN * light_detail + _COLOUR_DETAIL_GAIN * colour_detail


class MultiView(nn.Module):
    """One backbone for all views. `forward` takes one patient, and averages its probabilities over `sizes`."""

    def __init__(self, backbone: Backbone, sizes: Sequence[int], pooling: Pooling, contrast: bool) -> None:
        super().__init__()
        self.backbone = backbone
        self.sizes = tuple(sizes)
        self.pooling: Pooling = pooling
        self.contrast = contrast
        self.head = nn.Linear(backbone.width, 1)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)
        # Only a multimodal network has these.
        self.clinical: nn.Module | None = None
        self.joint: nn.Module | None = None

    def multimodal(self, values: int) -> MultiView:
        """A copy whose last layer also takes this many clinical values. It starts with the same answers."""
        grown = copy.deepcopy(self)
        grown.clinical = nn.Sequential(nn.Linear(values, _CLINICAL_UNITS), nn.Tanh())
        grown.joint = nn.Linear(_CLINICAL_UNITS, 1, bias=False)
        nn.init.zeros_(grown.joint.weight)
        return grown

    def image_parameters(self) -> list[nn.Parameter]:
        return [*self.backbone.parameters(), *self.head.parameters()]

    def clinical_parameters(self) -> list[nn.Parameter]:
        if self.clinical is None or self.joint is None:
            return []
        return [*self.clinical.parameters(), *self.joint.parameters()]

    def prepared(self, views: Tensor, size: int) -> Tensor:
        """From RGB (N, H, W, 3) to the backbone's input (N, 3, size, size)."""
        resized = nn.functional.interpolate(views.permute(0, 3, 1, 2), (size, size), mode="bilinear")
        if self.contrast:
            return with_contrast(resized)
        return self.backbone.normalised(resized.permute(0, 2, 3, 1))

    def logits(self, views: Tensor, present: Tensor | None, values: Tensor | None, size: int) -> Tensor:
        """(patients, 1). `present` (patients, most views) says whose the views are, or None that they are one's.

        `views` holds only the real views, in the order of `present`, so padding never reaches batch norm.
        """
        features = self.backbone.net(self.prepared(views, size))
        if present is None:
            padded = features[None]
            present = torch.ones_like(features[None, :, 0], dtype=torch.bool)
        else:
            padded = features.new_zeros(*present.shape, features.shape[1])
            padded = padded.masked_scatter(present[..., None], features)
        pooled = pool_views(padded, present, self.pooling)
        logits: Tensor = self.head(nn.functional.dropout(pooled, _DROPOUT, self.training))
        if self.clinical is not None and self.joint is not None:
            logits = logits + self.joint(self.clinical(values))
        return logits

    def forward(self, views: Tensor, values: Tensor | None = None) -> Tensor:
        by_size = [self.logits(views, None, values, size).sigmoid() for size in self.sizes]
        positive = torch.stack(by_size).mean(dim=0)
        return torch.cat([1 - positive, positive], dim=1)
