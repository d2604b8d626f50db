"""The rules compiler: Python source to LLVM IR. docs/architecture.md is the map."""
