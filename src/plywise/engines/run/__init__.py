"""What every engine runs on: its thread and clock, its memory, and other processes."""
