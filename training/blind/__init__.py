"""The two networks with which Deblur estimates a kernel."""
