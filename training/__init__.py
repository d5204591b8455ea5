"""Trains Acuity's networks. README.md has the commands and the model cards."""
