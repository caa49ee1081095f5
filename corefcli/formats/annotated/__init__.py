"""The formats that hold coreference, and so can be written and read back."""
