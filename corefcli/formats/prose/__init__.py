"""The formats that hold running text, which are read and never written."""
