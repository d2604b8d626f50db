"""Engines that are other programs."""
