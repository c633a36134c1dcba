"""Guided Grad-CAM (Selvaraju et al. 2017) for each view of a patient."""

from collections.abc import Mapping, Sequence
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

#: As the activations of timm's networks call them.
_RECTIFIERS = frozenset(
    [
        torch.relu,
        torch.relu_,
        Tensor.relu,
        Tensor.relu_,
        nn.functional.relu,
        nn.functional.relu6,
        nn.functional.hardtanh,
        nn.functional.hardswish,
        nn.functional.silu,
        nn.functional.gelu,
    ]
)
#: This quantile of the heat is drawn at full strength, so that a few extreme pixels do not dim the rest.
_FULL_STRENGTH = 0.995
#: Keeps a gradient that is zero everywhere from a division by zero.
_TINY = 1e-30


class _Guided(TorchFunctionMode):
    """Lets only positive gradients back through each rectifier, and only where its output is positive."""

    def __torch_function__(self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None) -> Any:
        output = func(*args, **(kwargs or {}))
        if func in _RECTIFIERS and output.requires_grad:
            active = output > 0
            output.register_hook(lambda gradient: gradient.clamp(min=0) * active)
        return output


class HeatMapper:
    """Explains the multi-view networks of a model, which are rebuilt from the weights in their graphs."""

    def __init__(self, model: PatientModel) -> None:
        """Raises `ValueError` for networks that the method does not suit."""
        self.networks = []
        for fold in model.folds:
            exported: Any = fold.images[0]
            self.networks.append(_rebuilt(model.about["network"], exported.graph))
        _require_feature_maps(self.networks[0])

    def __call__(self, views: Sequence[Array], positive: bool) -> Array:
        """(views, H, W) from 0 to 1: the pixels that speak for the class, in the mean over the folds."""
        pixels = np.array(views)
        heat: Array = np.mean([guided_grad_cam(network, pixels, positive) for network in self.networks], axis=0)
        full_strength = np.quantile(heat, _FULL_STRENGTH)
        if full_strength > 0:
            heat = heat / full_strength
        return heat.clip(0, 1)


def _rebuilt(design: Mapping[str, Any], graph: bytes) -> MultiView:
    backbone = Backbone(design["architecture"], blank=True)
    network = MultiView(backbone, design["sizes"][0], design["pooling"], design["contrast"])
    weights = network.state_dict()
    for tensor in onnx.load_from_string(graph).graph.initializer:
        if tensor.name in weights:
            weights[tensor.name] = torch.tensor(onnx.numpy_helper.to_array(tensor))
    network.load_state_dict(weights)
    return network.eval().requires_grad_(False)


def _require_feature_maps(network: MultiView) -> None:
    """Grad-CAM needs (N, channels, H, W), where ViT gives (N, tokens, width) and Swin (N, H, W, channels)."""
    side = max(network.sizes)
    maps = _feature_maps(network, torch.zeros(1, side, side, 3))
    if maps.ndim != 4 or maps.shape[2] != maps.shape[3]:
        raise ValueError("they need a convolutional backbone")


def _feature_maps(network: MultiView, images: Tensor) -> Tensor:
    maps: Tensor = network.backbone.net.forward_features(network.prepared(images, max(network.sizes)))
    return maps


def _class_logit(network: MultiView, maps: Tensor, positive: bool) -> Tensor:
    """Of one patient, from the feature maps of all the views."""
    features = network.backbone.net.forward_head(maps).unsqueeze(0)
    present = torch.ones(1, len(maps), dtype=torch.bool)
    logit: Tensor = network.head(pool_views(features, present, network.pooling)).sum()
    return logit if positive else -logit


def guided_grad_cam(network: MultiView, views: Array, positive: bool) -> Array:
    """(views, H, W): Grad-CAM's coarse map, times the fine one of guided backpropagation."""
    images = torch.tensor(views, dtype=torch.float32, requires_grad=True)

    maps = _feature_maps(network, images)
    [map_gradients] = torch.autograd.grad(_class_logit(network, maps, positive), maps)
    channel_weights = map_gradients.mean(dim=(2, 3), keepdim=True)
    activation = (channel_weights * maps).sum(dim=1, keepdim=True).relu()
    coarse = nn.functional.interpolate(activation, views.shape[1:3], mode="bilinear")[:, 0]

    with _Guided():
        logit = _class_logit(network, _feature_maps(network, images), positive)
    [pixel_gradients] = torch.autograd.grad(logit, images)
    fine = pixel_gradients.abs().amax(dim=3)

    heat = coarse * fine / (fine.mean() + _TINY)
    return np.asarray(heat.detach().numpy())
