"""A result of the Python package, for the report's figures."""

from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from .errors import BadInput
from .result import Array, Result


class TreeResult(Result):
    def __init__(self, tree: xr.DataTree, label: str) -> None:
        if not isinstance(tree, xr.DataTree) or "config" not in tree.attrs:
            raise BadInput(f"this takes the whole result of run, map or open, not this {type(tree).__name__}")
        self.path, self.label = Path(label), label
        self.config, self.version = tree.attrs["config"], tree.attrs["sectorsim_version"]
        self._variables = {
            f"{node.path[1:]}/{name}": variable
            for node in tree.descendants
            for name, variable in node.variables.items()
        }
        self._inputs = [node.attrs for node in tree.subtree if node.path.startswith("/inputs/")]
        self.is_map = "map" in tree.children
        self.sector_count = self.shape("sector/x_m")[0]

    def _variable(self, name: str) -> xr.Variable:
        if name not in self:
            raise BadInput(f"{self.label} has no dataset /{name}")
        return self._variables[name]

    def __contains__(self, name: str) -> bool:
        return name in self._variables

    def read(self, name: str, part: Any = ()) -> Array:
        return np.asarray(self._variable(name).values[part])

    def shape(self, name: str) -> tuple[int, ...]:
        return self._variable(name).shape

    def inputs(self) -> dict[str, str]:
        return {each["path"]: each.get("text", "") for each in self._inputs}

    def members(self, group: str) -> list[str]:
        return [name.removeprefix(f"{group}/") for name in self._variables if name.startswith(f"{group}/")]

    def attribute(self, name: str, attribute: str) -> str:
        return str(self._variable(name).attrs[attribute])
