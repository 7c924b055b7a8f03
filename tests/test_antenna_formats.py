"""Antenna files of every format, the way their two cuts combine, the choice of a pattern, and tilts."""

import io
import random
import re
import zipfile

import numpy as np
import pytest
from harness import BINARY, read_datasets, run
from scenes import sector
from test_antenna_files import (
    HORIZONTAL,
    VERTICAL,
    assert_gains,
    hand_gains,
    measure,
    msi,
    scene,
    write_scene,
)

WITH_PAFX = b"built without libzip" not in BINARY.read_bytes()


def at(cut, angles_deg):
    return np.interp(angles_deg, *zip(*cut, strict=True), period=360)


def pattern(name="P4", gain=17, tilt=4, mhz=1800, horizontal=HORIZONTAL, vertical=VERTICAL):
    """Its cuts are attenuations by MSI's angles. The beam of VERTICAL is moved to `tilt`."""
    moved = [((angle + tilt - 4) % 360, value) for angle, value in vertical]
    return {"name": name, "gain": gain, "tilt": tilt, "mhz": mhz, "h": horizontal, "v": moved}


def nsma(*patterns, unit="DBR"):
    def spell(p, loss):
        gain = {"DBR": -loss, "DBI": p["gain"] - loss, "DBD": p["gain"] - 2.15 - loss}
        return gain.get(unit, 10 ** (-loss / 20))

    lines = ["REVNUM:,NSMA WG16.99.050", f"GUNITS:,DBD/{unit}", f"MDGAIN:,{patterns[0]['gain'] - 2.15}"]
    lines.append(f"NOFREQ:,{len(patterns)}")
    for p in patterns:
        lines += [f"PATFRE:,{p['mhz']}", "NUMCUT:,3"]
        for plane, kind, cut, sign in (
            ("H", "V/H", [(0, 30)], 1),
            ("H", "V/V", p["h"], 1),
            ("V", "V/V", p["v"], -1),
        ):
            rows = sorted(((sign * angle + 180) % 360 - 180, spell(p, loss)) for angle, loss in cut)
            lines += [
                f"PATCUT:,{plane}",
                f"POLARI:,{kind}",
                f"NUPOIN:,{len(rows)}",
                *(f"{a},{v}" for a, v in rows),
            ]
    return "\n".join([*lines, "ENDFIL:,EOF\n"])


def atoll(*patterns):
    def pairs(cut):
        return f"{len(cut)} " + " ".join(f"{angle} {loss}" for angle, loss in cut)

    header = "Name\tGain (dBi)\tComments\tPattern\tPattern Electrical Tilt (°)\tFMin\tFMax\n"
    return header + "".join(
        f"{p['name']}\t{p['gain']}\tbeam {i}\t2 0 0 {pairs(p['h'])} 1 0 {pairs(p['v'])} 0\t{p['tilt']}"
        f"\t{p['mhz'] - 50}\t{p['mhz'] + 50}\n"
        for i, p in enumerate(patterns)
    )


def ant(p):
    return "".join(f"{-loss:.6f}\n" for loss in [*at(p["h"], range(360)), *at(p["v"], range(-90, 270))])


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text.encode("utf-8-sig"), zipfile.ZIP_DEFLATED)
    return content.getvalue()


def pafx(*patterns, edit=("", "")):
    def element(tag, **fields):
        return (
            f"<{tag}>" + "".join(f"\n<{key}>{value}</{key}>" for key, value in fields.items()) + f"</{tag}>"
        )

    def cut(tag, rows):
        gains = ";".join(f"{-loss:.6f}" for loss in at(rows, range(-180, 180)))
        return element(tag, StartAngle=-180, EndAngle=179, Step=1, Gains=gains)

    members, index = {}, ""
    for i, p in enumerate(patterns):
        members[f"{i}.pap"] = element(
            "AntennaPatterns",
            HorizontalPatterns=cut("HorizontalPattern", p["h"]),
            VerticalPatterns=cut("VerticalPattern", p["v"]),
        )
        for kind in "Cross", "Co":
            index += element(
                "Pattern",
                Name=p["name"],
                MeasurementFrequencyMHz=p["mhz"],
                PolarizationType=kind,
                ElectricalTiltDegrees=p["tilt"],
                BoresightGain=p["gain"] - 2.15,
                BoresightGainUnit="dBd",
                AntennaPatternsEntryName=f"{i}.pap",
            )
    members["antenna.paf"] = element("AntennaModel", Name="Model", Patterns=index)
    return zipped({name: text.replace(*edit) for name, text in members.items()})


needs_pafx = pytest.mark.skipif(not WITH_PAFX, reason="built without libzip and Expat")
PAFX = pytest.param(pafx, marks=needs_pafx)
FORMATS = [nsma, atoll, ant, PAFX]


def scene_for(write, gain=17, **keys):
    return {**scene(**keys), **({"sector.pattern_gain_dbi": gain} if write is ant else {})}


# ---- Two cuts

BELOW = [-40, -10, -3, 0, 3, 7, 12, 30, 44]
AROUND = [0, 10, 25, 60, 100, 150, 180, -120, -45]


def test_cuts_that_cross_ahead_keep_their_values(tmp_path):
    horizontal = [(0, 4), (25, 3), (90, 14), (180, 22), (270, 16)]
    vertical = [(0, 4), (7, 0), (20, 12), (90, 18), (170, 15), (180, 22), (270, 28), (350, 13)]
    directions = [(0, b) for b in BELOW] + [(180, b) for b in BELOW] + [(a, 0) for a in AROUND] + [(25, 7)]
    gains, _ = measure(tmp_path, msi("12 dBi", horizontal, vertical), scene(directions=directions))
    behind = 180 - np.array(BELOW)
    assert_gains(gains, 12 - np.r_[at(vertical, BELOW), at(vertical, behind), at(horizontal, AROUND), 0])


def test_cuts_through_a_steered_beam_share_nothing(tmp_path):
    horizontal = [(0, 11), (25, 0.2), (50, 11), (180, 30)]
    vertical = [(0, 11), (7, 0.2), (14, 11), (180, 30)]
    directions = [(25, b) for b in BELOW] + [(a, 7) for a in AROUND]
    gains, _ = measure(tmp_path, msi("20 dBi", horizontal, vertical), scene(directions=directions))
    assert_gains(gains, 20 - np.r_[at(vertical, BELOW), at(horizontal, AROUND)])


@pytest.mark.parametrize("seed", range(8))
def test_cuts_of_a_known_beam_give_that_beam(tmp_path, seed):
    """The beam is a sum of two parabolas, cut on the horizon or through its peak, and ahead or through it."""
    rng = random.Random(seed)
    steer, tilt = rng.randint(8, 25), rng.randint(3, 6)

    def loss(azimuth, below):
        return np.minimum(12 * (((azimuth - steer) / 65) ** 2 + ((below - tilt) / 10) ** 2), 30)

    level, ahead = seed & 1, seed & 2
    horizontal = [(a, loss(a, 0 if level else tilt)) for a in range(-180, 180)]
    vertical = [(b, loss(0 if ahead else steer, b)) for b in range(-180, 180)]
    directions = [(steer + rng.randint(-40, 40), tilt + rng.randint(-7, 7)) for _ in range(30)]
    gains, _ = measure(tmp_path, msi("18 dBi", horizontal, vertical), scene(directions=directions))
    assert_gains(gains, 18 - loss(*np.array(directions).T))


# ---- Formats


@pytest.mark.parametrize("write", FORMATS)
def test_a_format_gives_the_gains_by_hand_and_reruns_without_its_file(write, tmp_path):
    gains, warnings = measure(tmp_path, write(pattern()), scene_for(write))
    assert_gains(gains, hand_gains())
    assert not warnings
    (tmp_path / "panel.msi").unlink()
    run("run", "out.h5", "-o", "again.h5", cwd=tmp_path)
    np.testing.assert_equal(read_datasets(tmp_path / "again.h5"), read_datasets(tmp_path / "out.h5"))


@pytest.mark.parametrize("unit", ["DBI", "DBD", "LIN"])
def test_nsma_rows_in_other_units(unit, tmp_path):
    assert_gains(measure(tmp_path, nsma(pattern(), unit=unit))[0], hand_gains())


@pytest.mark.parametrize("write", FORMATS)
@pytest.mark.parametrize("seed", range(3))
def test_a_random_pattern_gives_the_same_in_every_format(write, seed, tmp_path):
    rng = random.Random(seed)
    h, v = ([(a, rng.randrange(300) / 10) for a in sorted(rng.sample(range(360), 20))] for _ in range(2))
    directions = [(rng.uniform(-180, 180), rng.uniform(-60, 40)) for _ in range(40)]
    config = scene_for(write, 9.5, directions=directions)
    content = write(pattern(gain=9.5, horizontal=h, vertical=v))
    if isinstance(content, str):
        content = content.replace("\n", rng.choice(["\r\n", "\n\n"])).encode(
            rng.choice(["utf-8-sig", "utf-16"])
        )
    expected, _ = measure(tmp_path, msi("9.5 dBi", h, v), config)
    assert_gains(measure(tmp_path, content, config)[0], np.squeeze(expected))


@pytest.mark.parametrize("write", FORMATS)
def test_a_damaged_file_is_read_or_refused_by_name(write, tmp_path):
    rng, clean, refused = random.Random(1), write(pattern()), 0
    for _ in range(12):
        content = bytearray(clean if isinstance(clean, bytes) else clean.encode())
        start = rng.randrange(len(content))
        content[start : start + rng.choice([1, 30, 9999])] = rng.choice([b"", b"\n", b",", b"e99", b"\xff"])
        done = run("check", write_scene(tmp_path, bytes(content), scene_for(write)), status=None)
        assert done.returncode == 0 or (done.returncode == 2 and "panel.msi" in done.stderr), done.stderr
        refused += done.returncode == 2
    assert refused


# ---- One pattern of several

SEVERAL = pattern("T2", 11, 2), pattern("T6", 12, 6), pattern("T6-low", 13, 6, 800), pattern("T9", 14, 9)


@pytest.mark.parametrize("write", [atoll, PAFX])
def test_a_pattern_is_chosen_by_name_tilt_and_frequency(write, tmp_path):
    keys = [{"pattern_name": "T9"}, {"pattern_tilt_deg": 2}, {"pattern_tilt_deg": 6}, {"pattern_name": "#3"}]
    config = scene(*(sector(**each) for each in keys), directions=[(0, 9), (0, 2), (0, 6)])
    gains, _ = measure(tmp_path, write(*SEVERAL), config)
    assert_gains(gains[[0, 1, 2, 2], range(4)], [14, 11, 12, 13])


def test_a_lists_rows_choose_by_tilt_or_name(tmp_path):
    (tmp_path / "sectors.csv").write_text("x_m,y_m,E-tilt,Beam\n0,0,9,\n0,0,2,\n0,0,,beam 1\n")
    config = scene(directions=[(0, 9), (0, 2), (0, 6)]) | {"layout.sectors": None, "layout.type": "file"}
    config |= {"layout.file": "sectors.csv", "layout.columns": {"pattern_name": "Beam"}}
    gains, _ = measure(tmp_path, atoll(*SEVERAL), config | {"second_network.layout": "co_sited"})
    assert_gains(np.diagonal(gains), [14, 11, 12])


def test_nsma_gives_the_nearest_frequency(tmp_path):
    text = nsma(pattern(tilt=9, mhz=900), pattern(mhz=1750), pattern(tilt=0, mhz=2100))
    assert_gains(measure(tmp_path, text)[0], hand_gains())


REFUSALS = {
    "several": (atoll(*SEVERAL), {}, '3 patterns.*pattern_name.*#1 "T2"'),
    "no such tilt": (atoll(*SEVERAL), {"sector.pattern_tilt_deg": 4}, "tilt of 4 degrees.*tilt 9"),
    "no such name": (atoll(*SEVERAL), {"sector.pattern_name": "T6low"}, 'Did you mean "T6-low"'),
    "atoll, short": (atoll(pattern()).replace(" 350 12 0", ""), {}, ":2: .*7 pairs"),
    "nsma, short": (nsma(pattern()).replace("30,-3\n", ""), {}, "NUPOIN.*6, but there are 5"),
    "nsma, no unit": (nsma(pattern()).replace("GUNITS", "DESCR1"), {}, "no GUNITS"),
    "nsma, losses": (nsma(pattern()).replace("30,-3\n", "30,3\n"), {}, "relative to the peak"),
    "ant, no gain": (ant(pattern()), {}, "pattern_gain_dbi"),
    "ant, short": ("0\n" * 719, {}, "719 numbers"),
    "workbook": (zipped({"xl/workbook.xml": ""}), {}, "an Excel workbook"),
    "zip": (zipped({"a.msi": msi()}), {}, "a zip archive.*Unpack"),
    "xml": ("<antenna/>", {}, "an XML file.*Convert it to MSI"),
    **(
        {
            "pafx, unit": (pafx(pattern(), edit=("dBd", "dB")), {}, "BoresightGainUnit"),
            "pafx, short": (pafx(pattern(), edit=(">179<", ">180<")), {}, "0.pap:.*361 numbers"),
            "pafx, member": (pafx(pattern(), edit=("0.pap", "1.pap")), {}, "1.pap cannot be unpacked"),
            "pafx, xml": (pafx(pattern(), edit=("</Gains>", "")), {}, "XML is damaged"),
        }
        if WITH_PAFX
        else {"pafx": (pafx(pattern()), {}, "PAFX.*libzip-dev and libexpat1-dev")}
    ),
}


@pytest.mark.parametrize(("content", "keys", "message"), REFUSALS.values(), ids=REFUSALS)
def test_a_refusal_names_its_cause(content, keys, message, tmp_path):
    said = run("check", write_scene(tmp_path, content, scene() | keys), status=2).stderr
    assert re.search(r"panel\.msi.*" + message, said), said


# ---- Tilts


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {
            "gain_dbi": 17,
            "horizontal_beamwidth_deg": 50,
            "vertical_beamwidth_deg": 6,
            "front_to_back_db": 31,
            "side_lobe_db": 15,
        },
    ],
)
def test_the_pattern_of_tr_36_814(keys, tmp_path):
    gain, wide, high, back, side = keys.values() or (14, 70, 10, 25, 20)  # Table A.2.1.1-2
    directions = [(a, b) for a in AROUND for b in BELOW]
    azimuth, below = np.array(directions).T
    given = {f"tr36814_{key}": value for key, value in keys.items()}
    config = scene(sector(antenna="tr36814", electrical_tilt_deg=15, **given), directions=directions)
    gains, warnings = measure(tmp_path, "", config)
    cuts_db = np.minimum(12 * (azimuth / wide) ** 2, back) + np.minimum(12 * ((below - 15) / high) ** 2, side)
    assert_gains(gains, gain - np.minimum(cuts_db, back))
    assert not warnings


@pytest.mark.parametrize(
    ("columns", "keys", "message"),
    [
        (
            "antenna\n0,0,3gpp",
            {"sector.elements": 1, "sector.electrical_tilt_deg": 6},
            "no effect with elements = 1",
        ),
        ("antenna,E-tilt\n0,0,3gpp,6", {"sector.elements": 1}, "no effect with elements = 1"),
        ("antenna,E-tilt\n0,0,3gpp,0", {"sector.elements": 1}, None),
        (
            "name\n0,0,A",
            {"interferers": [sector(antenna="3gpp", elements=1, electrical_tilt_deg=3)]},
            "elements = 1",
        ),
        ("antenna,M-tilt\n0,0,isotropic,3", {}, "no effect on an isotropic antenna"),
        ("name\n0,0,A", {"sector.electrical_tilt_deg": 8}, "tilt of 4 degrees, which is used"),
        ("Additional Electrical Downtilt\n0,0,4", {}, "on top of an antenna file's own tilt"),
    ],
)
def test_a_tilt_without_effect_is_reported(columns, keys, message, tmp_path):
    (tmp_path / "sectors.csv").write_text(f"x_m,y_m,{columns}\n")
    config = scene() | {"layout.type": "file", "layout.file": "sectors.csv", "layout.sectors": None} | keys
    _, warnings = measure(tmp_path, msi(), config)
    assert message in warnings if message else not warnings
