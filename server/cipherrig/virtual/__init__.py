"""Simulated stand-ins for what is on the bench."""
