"""Learnt evaluations and policies: their files, and the kernels that run and train them."""
