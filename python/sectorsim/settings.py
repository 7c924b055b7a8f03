"""Python's values as the text that --set and the list reader take."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .errors import InputError

# --set takes such a text as it is, and messages and a sweep's summary then spell it as the command's do.
PLAIN_TEXT = re.compile(r"(?!(?i:true|false)\Z)[A-Za-z/][A-Za-z0-9_./-]*")
KEY_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")


def flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A nested dict sets only the keys that it names, and leaves the rest of their group."""
    if not isinstance(settings, Mapping):
        raise InputError(f"settings must be a dict of keys and values, not {settings!r:.100}")
    for key, value in settings.items():
        if not isinstance(key, str):
            raise InputError(f"{key!r} is not the name of a key")
        if isinstance(value, Mapping) and value:
            yield from flatten(value, f"{prefix}{key}.")
        elif not isinstance(value, Mapping):
            yield prefix + key, value


def quote(text: str) -> str:
    return '"' + re.sub(r'["\\\x01-\x1f]', lambda found: f"\\x{ord(found[0]):02x}", text) + '"'


def literal(key: str, value: Any) -> str:
    """In libconfig's syntax."""
    if isinstance(value, np.generic | np.ndarray | pd.Series | pd.Index):
        value = value.tolist()
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, float):
        return repr(value)
    if isinstance(value, str | os.PathLike):
        return quote(os.fsdecode(value))
    if isinstance(value, Mapping):
        for name in value:
            if not (isinstance(name, str) and KEY_NAME.fullmatch(name)):
                raise InputError(f"{key}: {name!r} is not the name of a key")
        return "{" + " ".join(f"{name} = {literal(key, item)};" for name, item in value.items()) + "}"
    if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray):
        return "(" + ", ".join(literal(key, item) for item in value) + ")"
    raise InputError(f"{key} is {value!r:.100}, but must be a number, a bool, a text, a list or a dict.")


def spell(key: str, value: Any) -> str:
    """The VALUE of --set KEY=VALUE."""
    text = literal(key, value)
    return text[1:-1] if text.startswith('"') and PLAIN_TEXT.fullmatch(text[1:-1]) else text


def list_text(name: str, table: pd.DataFrame) -> str:
    """As CSV, in which a missing value is an empty cell."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"{name} must be a pandas DataFrame, not {table!r:.100}")
    # set_index(drop=False) leaves a column that repeats the index.
    levels = [level for level in table.index.names if level is not None and level not in table.columns]
    whole = table.reset_index(level=levels) if levels else table
    # A float32 prints as a shorter decimal than its value.
    floats = {column: "float64" for column, kind in whole.dtypes.items() if kind.kind == "f"}
    return whole.astype(floats).to_csv(index=False, lineterminator="\n")
