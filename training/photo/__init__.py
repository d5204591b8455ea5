"""Denoise Photo: a meter that measures the noise, and two denoisers that are told it."""
