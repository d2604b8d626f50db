"""Inferring types and emitting LLVM IR, which are one pass that is run until it settles."""
