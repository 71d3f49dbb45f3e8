"""Trains the plate detector and recogniser. Start it with the `train` script beside this file."""
