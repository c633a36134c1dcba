"""Convolutional networks on PyTorch and timm, exported to ONNX. It needs the `deep` extra."""
