"""Typed data with no I/O."""
