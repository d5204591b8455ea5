"""Denoise Render's network."""
