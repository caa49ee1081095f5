"""The fast CPU path: the PyTorch modules exported once to ONNX, with an int8 encoder, and run by ONNX Runtime."""

import os

# ONNX Runtime otherwise stores a device identifier and reports its use to its maker. It reads this as it starts.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
