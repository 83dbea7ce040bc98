"""Stand-ins for scopes, meters and a ChipWhisperer. They test the measuring chain, and say nothing of real chips."""
