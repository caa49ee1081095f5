"""Reading and writing documents. Each format is a folder, and a line in `registry.py`."""
