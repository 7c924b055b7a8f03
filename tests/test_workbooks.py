"""A workbook gives the network that its sheet would as CSV."""

import zipfile
from xml.sax.saxutils import escape

import pytest
from harness import read_datasets, run, write_config

SCHEMAS = "http://schemas.openxmlformats.org"
SECTORS = [
    [],
    ["Sites, spring plan"],
    [],
    ["Cell name", "Lat", "Lon", "Azimuth", "Height", "Remark"],
    ["007", 52.600125, 10.2, 0, 28.125, 'on a roof; "old",\nto be moved'],
    [],
    ["Süd, 2", 52.61, 10.215, 120, None],
]
UES = [["x_m", "y_m"], [1.125, 20], [-300, 4e-5]]


def cell(place, value):
    if isinstance(value, str):
        return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    return "" if value is None else f'<c r="{place}"><v>{value:.17G}</v></c>'


def write_xlsx(path, sheets):
    """The fewest parts of ECMA-376. As in Excel, empty rows and cells are left out."""
    main = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"'
    relations = f"{SCHEMAS}/officeDocument/2006/relationships"
    names = links = types = ""
    with zipfile.ZipFile(path, "w") as archive:
        for index, (name, rows) in enumerate(sheets.items(), 1):
            part = f"worksheets/sheet{index}.xml"
            names += f'<sheet name="{name}" sheetId="{index}" r:id="r{index}"/>'
            links += f'<Relationship Id="r{index}" Type="{relations}/worksheet" Target="{part}"/>'
            kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
            types += f'<Override PartName="/xl/{part}" ContentType="{kind}"/>'
            body = ""
            for line, row in enumerate(rows, 1):
                cells = "".join(cell(f"{chr(65 + i)}{line}", value) for i, value in enumerate(row))
                body += f'<row r="{line}">{cells}</row>' if row else ""
            archive.writestr(f"xl/{part}", f"<worksheet {main}><sheetData>{body}</sheetData></worksheet>")
        archive.writestr("[Content_Types].xml", f"<Types>{types}</Types>")
        archive.writestr(
            "xl/workbook.xml", f'<workbook {main} xmlns:r="{relations}"><sheets>{names}</sheets></workbook>'
        )
        archive.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")


def simulate(folder, config, status=0):
    config = {"slots": 0, "drops": 1, "layout.type": "file", "layout.file": "plan.xlsx", **config}
    done = run("run", write_config(folder, config), "-o", folder / "out.h5", status=status)
    return done.stderr if status else read_datasets(folder / "out.h5")


def test_the_only_sheet_in_use_is_read(tmp_path):
    write_xlsx(tmp_path / "plan.xlsx", {"Empty": [], "Sites": SECTORS})
    data = simulate(tmp_path, {})
    assert [name.decode() for name in data["sector/name"]] == ["007", "Süd, 2"]
    assert list(data["sector/latitude_deg"]) == [52.600125, 52.61]
    assert list(data["sector/height_m"]) == [28.125, 25]


@pytest.mark.sanitized
def test_two_sheets_give_two_lists_and_rerun(tmp_path):
    write_xlsx(tmp_path / "plan.xlsx", {"Phones": UES, "Sites": SECTORS})
    data = simulate(tmp_path, {"layout.sheet": "sites", "ue.file": "plan.xlsx", "ue.sheet": "Phones"})
    assert len(data["sector/name"]) == 2
    assert list(data["ue/x_m"][0]) == [1.125, -300]
    (tmp_path / "plan.xlsx").unlink()
    run("run", tmp_path / "out.h5", "-o", tmp_path / "again.h5")
    run("compare", tmp_path / "out.h5", tmp_path / "again.h5")


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (None, 'several sheets: "Old", "New". Name one in layout.sheet'),
        ("Newer", 'layout.sheet must be one of "Old", "New"'),
        ("New", "plan.xlsx:8: "),
    ],
)
def test_a_refusal_names_the_sheets_or_the_row(tmp_path, sheet, cause):
    write_xlsx(tmp_path / "plan.xlsx", {"Old": SECTORS, "New": [*SECTORS, ["C", 52.6, 10.2, "round"]]})
    assert cause in simulate(tmp_path, {"layout.sheet": sheet}, status=2)
