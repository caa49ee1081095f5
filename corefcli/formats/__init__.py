"""Reading and writing documents. `registry.py` lists the formats, and `identity.py` tells which one a file is in."""
