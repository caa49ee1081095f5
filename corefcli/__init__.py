"""Coreference resolution for long texts.

The command line is the public interface. The modules of this package are internal and may change.
"""

__version__ = "0.1.0"
