"""A convolutional network that runs inside the kernel, on a board of any size."""
