"""Small searches in plain Python, recorded step by step so that they can be shown."""
