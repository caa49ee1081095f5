"""The Python interface, whose names the package's root exports."""
