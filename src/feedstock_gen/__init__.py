"""Plan, render, build and verify conda packages of GPU software."""

__version__ = "0.1.0"
