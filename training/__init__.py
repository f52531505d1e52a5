"""Rebuilds the weights that ship in the package. None of this is installed."""
