"""The network that measures a photo's noise."""
