"""Draws runs, maps and sweeps as an HTML page, for `sectorsim report`."""
