"""Deblur's network."""
