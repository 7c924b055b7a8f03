"""A CSV with a row for each sector."""

import csv
import io
import re

from .contents import Request, cell_text, sector_columns

FORMULA = r"\s*[=+\-@'#].*|\s*(true|false)\s*"
MONTHS = "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
MONTHS += "|oct(ober)?|nov(ember)?|dec(ember)?"
NUMBER_OR_DATE = rf"(?=.*\d)([\W\d]|(?<=[\d.])[et](?=[+-]?\d)|(?<=[\d ])[ap]m$|(?<= )[ap]$|{MONTHS})+"
CONVERTED = re.compile(f"{FORMULA}|{NUMBER_OR_DATE}", re.IGNORECASE | re.DOTALL)


def as_text(name: str) -> str:
    """An apostrophe keeps a spreadsheet from converting it. A name that starts with one gets a second."""
    return f"'{name}" if CONVERTED.fullmatch(name) else name


def encode(request: Request) -> bytes:
    columns = sector_columns(request)
    cells = [map(as_text if values.dtype == object else cell_text, values) for values in columns.values()]
    rows = [list(columns), *zip(*cells, strict=True)]
    # A spreadsheet may also split at these, and so start a cell in the middle of a name.
    splits = any(re.search("[;\t]", "".join(row)) for row in rows)
    table = io.StringIO()
    csv.writer(table, quoting=csv.QUOTE_ALL if splits else csv.QUOTE_MINIMAL).writerows(rows)
    text = table.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the byte-order mark
