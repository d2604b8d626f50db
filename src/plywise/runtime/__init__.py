"""The rules table, what kernels are written with, and loading machine code."""
