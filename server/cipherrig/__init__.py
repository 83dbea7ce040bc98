"""Benchmarks cryptography on AVR chips."""

__version__ = "0.1.0"
