"""Draws the JSON file that `path -o` or `tune` wrote."""

import json
from pathlib import Path

from . import charts
from .errors import BadInput
from .page import Page
from .profiles import describe_path
from .residuals import describe_tuning

KINDS = {"path": ("Path", describe_path), "tune": ("Tuning", describe_tuning)}


@charts.styled()
def draw_json(path: Path, figure_format: str) -> Page:
    try:
        contents = json.loads(path.read_bytes())
        title, describe = KINDS[contents["sectorsim"]]
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise BadInput(
            f"{path} is not a whole file from sectorsim path -o, or from sectorsim tune"
        ) from error
    page = Page(f"{title}: {path.stem}", figure_format)
    try:
        describe(page, contents)
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise BadInput(f"{path} is damaged: a value is missing or impossible") from error
    return page
