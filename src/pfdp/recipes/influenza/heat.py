"""Guided Grad-CAM (Selvaraju et al. 2017) for each view of a patient."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from pfdp.array_types import Array
from pfdp.learn.backbone import Backbone
from pfdp.models.patient.model import PatientModel
from pfdp.recipes.influenza.multiview import MultiView, pool_views

_RECTIFIERS = {"relu", "relu_", "relu6", "hardtanh", "hardswish", "silu", "gelu"}


class _Guided(TorchFunctionMode):
    """Lets only positive gradients back through each rectifier, and only where its output is positive."""

    def __torch_function__(self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None) -> Any:
        out = func(*args, **(kwargs or {}))
        if getattr(func, "__name__", "") in _RECTIFIERS and out.requires_grad:
            active = out > 0
            out.register_hook(lambda gradient: gradient.clamp(min=0) * active)
        return out


class HeatMapper:
    """Explains the multi-view networks of a model, which are rebuilt from the weights in their graphs."""

    def __init__(self, model: PatientModel) -> None:
        recorded, self.networks = model.about["network"], []
        for fold in model.folds:
            shape = recorded["sizes"][0], recorded["pooling"], recorded["contrast"]
            network = MultiView(Backbone(recorded["architecture"], blank=True), *shape)
            tensors = onnx.load_from_string(fold.images[0].graph).graph.initializer  # type: ignore[attr-defined]
            known = network.state_dict()
            known.update(
                {one.name: torch.tensor(onnx.numpy_helper.to_array(one)) for one in tensors if one.name in known}
            )
            network.load_state_dict(known)
            self.networks.append(network.eval().requires_grad_(False))

    def __call__(self, views: Sequence[Array], positive: bool) -> Array:
        """(views, H, W) from 0 to 1: the pixels that speak for the class, in the mean over the folds."""
        heat = np.mean([guided_grad_cam(network, np.array(views), positive) for network in self.networks], axis=0)
        return np.asarray(heat / (np.quantile(heat, 0.995) or 1)).clip(0, 1)


def guided_grad_cam(network: MultiView, views: Array, positive: bool) -> Array:
    def towards_the_class(images: Tensor) -> tuple[Tensor, Tensor]:
        maps = network.backbone.net.forward_features(network.prepared(images, max(network.sizes)))
        if maps.ndim != 4:
            raise ValueError("heat maps need a convolutional backbone")
        features = network.backbone.net.forward_head(maps)[None]
        logit = network.head(pool_views(features, torch.ones(1, len(views), dtype=torch.bool), network.pooling))
        return (logit if positive else -logit).sum(), maps

    images = torch.tensor(views, dtype=torch.float32, requires_grad=True)
    logit, maps = towards_the_class(images)
    weights = torch.autograd.grad(logit, maps)[0].mean(dim=(2, 3), keepdim=True)
    coarse = nn.functional.interpolate(
        (weights * maps).sum(dim=1, keepdim=True).relu(), views.shape[1:3], mode="bilinear"
    )
    with _Guided():
        logit, _ = towards_the_class(images)
    fine = torch.autograd.grad(logit, images)[0].abs().amax(dim=3)
    return np.asarray((coarse[:, 0] * fine / (fine.mean() + 1e-30)).detach().numpy())
