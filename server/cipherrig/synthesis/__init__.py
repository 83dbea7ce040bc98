"""Verifies single-cycle Verilog cores and finds their cost in LUTs and in gates."""
