"""Drivers for scopes, meters and the ChipWhisperer. None has been tried on hardware."""
