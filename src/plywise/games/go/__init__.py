"""Go: its rules, its playouts, SGF and the Go Text Protocol."""
