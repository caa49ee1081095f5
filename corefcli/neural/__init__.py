"""What both systems need of PyTorch and of pretrained models."""
