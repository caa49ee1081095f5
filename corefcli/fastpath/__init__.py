"""The fast CPU path: the PyTorch modules exported once to ONNX, with an int8 encoder, and run by ONNX Runtime."""
