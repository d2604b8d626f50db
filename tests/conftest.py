import gc
import signal

# A shell starts background jobs with SIGINT ignored, and then no test of Ctrl-C would ever end.
signal.signal(signal.SIGINT, signal.default_int_handler)

# With Numba and JAX loaded, each search for garbage is slow.
gc.set_threshold(50_000)
