"""Verifying and measuring implementations on a board."""
