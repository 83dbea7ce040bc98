"""Rig descriptions and the drivers of what is on the bench."""
