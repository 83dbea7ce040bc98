"""Energy per block. docs/energy.md gives the method."""
