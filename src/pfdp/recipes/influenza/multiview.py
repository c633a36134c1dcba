"""The multi-view network, and the multimodal one that grows out of it."""

from __future__ import annotations

import copy
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from pfdp.learn.backbone import Backbone

_HIDDEN = 32


def pool_views(features: Tensor, present: Tensor, pooling: str) -> Tensor:
    """From (patients, views, width) to (patients, width), whatever the order of the views or the padding holds."""
    present = present[..., None]
    if pooling == "max":
        return features.masked_fill(~present, -torch.inf).amax(dim=1)
    return features.masked_fill(~present, 0).sum(dim=1) / present.sum(dim=1)


def with_contrast(images: Tensor) -> Tensor:
    """Grey-world colour plus amplified local contrast, of (N, 3, H, W). A few hundred photos cannot teach this."""
    means = images.mean(dim=(2, 3), keepdim=True) + 1
    around = nn.functional.avg_pool2d(nn.functional.avg_pool2d(images, 4), 3, 1, 1, count_include_pad=False)
    detail = images - nn.functional.interpolate(around, images.shape[2:], mode="bilinear")
    detail = detail / means.mean(dim=1, keepdim=True)
    light = detail.mean(dim=1, keepdim=True)
    return 2 * (images / means - 1) + 3 * light + 15 * (detail - light)


class MultiView(nn.Module):
    """One backbone for all views. `forward` takes one patient, and averages its chances over `sizes`."""

    def __init__(self, backbone: Backbone, sizes: Sequence[int], pooling: str, contrast: bool) -> None:
        super().__init__()
        self.backbone, self.sizes, self.pooling, self.contrast = backbone, tuple(sizes), pooling, contrast
        self.head = nn.Linear(backbone.width, 1)
        self.clinical: nn.Module | None = None
        self.joint: nn.Module | None = None
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def multimodal(self, values: int) -> MultiView:
        """A copy whose last layer also takes clinical values. It starts with the same answers."""
        grown = copy.deepcopy(self)
        grown.clinical = nn.Sequential(nn.Linear(values, _HIDDEN), nn.Tanh())
        grown.joint = nn.Linear(_HIDDEN, 1, bias=False)
        nn.init.zeros_(grown.joint.weight)
        return grown

    def prepared(self, views: Tensor, size: int) -> Tensor:
        resized = nn.functional.interpolate(views.permute(0, 3, 1, 2), (size, size), mode="bilinear")
        return with_contrast(resized) if self.contrast else self.backbone.normalised(resized.permute(0, 2, 3, 1))

    def logits(self, views: Tensor, present: Tensor | None, values: Tensor | None, size: int) -> Tensor:
        """`views` holds only the real views, in the order of `present`, so padding never reaches batch norm."""
        features = self.backbone.net(self.prepared(views, size))
        if present is None:
            padded, present = features[None], torch.ones_like(features[None, :, 0], dtype=torch.bool)
        else:
            padded = features.new_zeros(*present.shape, features.shape[1]).masked_scatter(present[..., None], features)
        pooled = nn.functional.dropout(pool_views(padded, present, self.pooling), 0.2, self.training)
        logits: Tensor = self.head(pooled)
        if self.clinical and self.joint:
            logits = logits + self.joint(self.clinical(values))
        return logits

    def forward(self, views: Tensor, values: Tensor | None = None) -> Tensor:
        chance = torch.stack([self.logits(views, None, values, size).sigmoid() for size in self.sizes]).mean(dim=0)
        return torch.cat([1 - chance, chance], dim=1)
