"""Denoise Photo's two denoisers, which are told the noise, and the pictures they learn from."""
