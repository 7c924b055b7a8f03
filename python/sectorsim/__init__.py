"""The Python side of sectorsim, a simulator of interference in cellular networks."""
