"""MSI antenna files: gains worked out by hand, tilt, the forms that files come in, and refusals."""

import json
import random
import re

import numpy as np
import pytest
from harness import read_datasets, run, sample_and_whole, write_config
from numpy.testing import assert_allclose, assert_array_equal
from scenes import LARGE_SCALE, listed, sector, ues_at

TOLERANCE_DB = 0.01
MAST_M, RANGE_M = 100, 100

# Lopsided, so that a mirrored cut shows. The beam points 4 degrees down, and the deepest value is in the
# back half of the vertical cut.
HORIZONTAL = [(0, 0), (30, 3), (90, 15), (180, 25), (270, 18), (330, 6)]
VERTICAL = [(0, 2), (4, 0), (14, 10), (90, 29), (180, 32), (270, 28), (350, 12)]
# Azimuth and degrees below the horizon: attenuation in dB.
BY_HAND = {
    (0, 4): 0,
    (0, 0): 2,
    (0, 9): 5,
    (0, -5): 7,  # between the last row and the first
    (30, 4): 3,
    (-30, 4): 6,
    (-15, 4): 3,
    (60, 2): 9 + 1,
    (12.34, 6.78): 1.234 + 2.78,
    (180, 4): 25,
    (180, 9): 25 + 5,
    (180, 14): 32,  # not 25 + 10
}


def msi(gain="17 dBi", horizontal=HORIZONTAL, vertical=VERTICAL, tilt="ELECTRICAL"):
    lines = ["NAME panel", "FREQUENCY 1800", f"GAIN {gain}", f"TILT {tilt}", "COMMENT made up"]
    for heading, rows in (("HORIZONTAL", horizontal), ("VERTICAL", vertical)):
        lines += [f"{heading} {len(rows)}", *(f"{angle} {value}" for angle, value in rows)]
    return "\n".join(lines) + "\n"


def scene(*sectors, directions=BY_HAND):
    azimuth, below = np.radians(list(directions)).T
    return {
        **LARGE_SCALE,
        **listed(*(sectors or [sector()])),
        **ues_at(RANGE_M * np.sin(azimuth), RANGE_M * np.cos(azimuth), MAST_M - RANGE_M * np.tan(below)),
        "sector": {"height_m": MAST_M, "antenna": "panel.msi"},
        "carrier.frequency_ghz": 1.8,
        "propagation.model": "free_space",
    }


def write_scene(folder, content, config=None):
    (folder / "panel.msi").write_bytes(content.encode() if isinstance(content, str) else content)
    return write_config(folder, config or scene())


def measure(folder, content, config=None):
    """The gains by direction and sector, and the warnings."""
    done = run("run", write_scene(folder, content, config), "-o", folder / "out.h5", "--force", "--quiet")
    warnings = "\n".join(line for line in done.stderr.splitlines() if "warning" in line)
    return read_datasets(folder / "out.h5")["link/antenna_gain_db"][0], warnings


def assert_gains(found_dbi, expected_dbi):
    assert_allclose(np.squeeze(found_dbi), expected_dbi, atol=TOLERANCE_DB, rtol=0)


def hand_gains(peak_dbi=17):
    return peak_dbi - np.array(list(BY_HAND.values()))


# ---- Gains


@pytest.mark.parametrize("gain", ["17.15 dBi", "15 dBd", "15dBd", "17,15DBI", "(dBi) 17.15", "15 [dBd]"])
def test_gains_by_hand(gain, tmp_path):
    gains, warnings = measure(tmp_path, msi(gain))
    assert_gains(gains, hand_gains(17.15))
    assert not warnings


@pytest.mark.parametrize("gain", ["15", "15 dB"])
def test_a_gain_without_a_unit_is_dbd_and_is_reported(gain, tmp_path):
    gains, warnings = measure(tmp_path, msi(gain))
    assert_gains(gains, hand_gains(17.15))
    assert re.search(r"panel\.msi:3: .*dBd.*17\.15 dBi", warnings)


def test_a_pattern_is_neither_recentred_nor_renormalised(tmp_path):
    text = msi(horizontal=[(0, 3), (20, 1), (180, 30)], vertical=[(0, 1), (90, 20), (270, 20)])
    gains, _ = measure(tmp_path, text, scene(directions=[(0, 0), (20, 0)]))
    assert_gains(gains, [14, 16])


def test_cuts_of_one_row_are_round(tmp_path):
    assert_gains(measure(tmp_path, msi("2 dBi", [(0, 0)], [(0, 0)]))[0], 2)


def test_negative_cuts_are_gains_and_are_reported(tmp_path):
    horizontal, vertical = ([(angle, -value) for angle, value in cut] for cut in (HORIZONTAL, VERTICAL))
    gains, warnings = measure(tmp_path, msi(horizontal=horizontal, vertical=vertical))
    assert_gains(gains, hand_gains())
    assert "panel.msi:6: the HORIZONTAL cut has negative values" in warnings


def test_a_cut_may_rise_slightly_above_the_gain(tmp_path):
    gains, _ = measure(tmp_path, msi(horizontal=[(0, -0.2), (180, 20)]), scene(directions=[(0, 4)]))
    assert_gains(gains, 17.2)


def test_each_sector_has_its_own_file(tmp_path):
    (tmp_path / "other.pln").write_text(msi("11 dBi"))
    sectors = [sector(), sector(antenna="other.pln"), sector(antenna="isotropic"), sector()]
    gains, _ = measure(tmp_path, msi(), scene(*sectors))
    assert_gains(gains.T, [hand_gains(17), hand_gains(11), np.zeros(len(BY_HAND)), hand_gains(17)])


@pytest.mark.parametrize(("rotation", "expected_dbi"), [("clockwise", [14, 11]), ("anticlockwise", [11, 14])])
def test_pattern_rotation_says_which_way_the_angles_turn(rotation, expected_dbi, tmp_path):
    config = scene(sector(azimuth_deg=100), directions=[(130, 4), (70, 4)])
    gains, _ = measure(tmp_path, msi(), {**config, "sector.pattern_rotation": rotation})
    assert_gains(gains, expected_dbi)


# ---- Tilt


def test_mechanical_tilt_lowers_the_front_and_raises_the_back(tmp_path):
    directions = [(0, 10), (0, 4), (180, -2), (180, 4)]
    gains, _ = measure(tmp_path, msi(), scene(sector(mechanical_tilt_deg=6), directions=directions))
    assert_gains(gains, [17, 17 - 4, 17 - 25, 17 - 25 - 6])


@pytest.mark.parametrize("tilt", ["", "4", "ELECTRICAL 4", "MECHANICAL"])
def test_the_tilt_line_is_not_added(tilt, tmp_path):
    assert_gains(measure(tmp_path, msi(tilt=tilt))[0], hand_gains())


@pytest.mark.parametrize("source", ["config", "csv"])
@pytest.mark.parametrize(("stated_deg", "differs"), [(4, False), (4.4, False), (5, True), (0, True)])
def test_a_stated_electrical_tilt_is_only_compared(stated_deg, differs, source, tmp_path):
    config = scene(sector(electrical_tilt_deg=stated_deg))
    if source == "csv":
        (tmp_path / "sectors.csv").write_text(
            f"x_m,y_m,azimuth_deg,electrical_tilt_deg\n0,0,0,{stated_deg}\n"
        )
        config |= {"layout.type": "file", "layout.file": "sectors.csv", "layout.sectors": None}
    gains, warnings = measure(tmp_path, msi(), config)
    assert_gains(gains, hand_gains())
    assert ("panel.msi holds an electrical tilt of 4 degrees" in warnings) == differs


def test_a_flat_topped_beam_has_the_tilt_of_its_middle(tmp_path):
    text = msi(vertical=[(0, 3), (2, 0), (5, 0), (8, 0), (10, 3), (180, 30)])
    assert "tilt of 5 degrees" in measure(tmp_path, text, scene(sector(electrical_tilt_deg=2)))[1]


# ---- Refusals

REFUSALS = {  # what is replaced, by what, and the message
    "no_gain": ("GAIN 17 dBi\n", "", r":5: .*no GAIN"),
    "gain_not_a_number": ("17 dBi", "high", r':3: GAIN is "high"'),
    "gain_in_another_unit": ("17 dBi", "17 dBm", r':3: GAIN is "17 dBm"'),
    "gain_out_of_range": ("17 dBi", "170 dBi", r":3: GAIN is 170 dBi"),
    "two_gains": ("COMMENT made up", "GAIN 17 dBd", r":5: .*19\.15 dBi.*line 3"),
    "no_horizontal_cut": ("HORIZONTAL 6\n", "", r":19: .*without a HORIZONTAL cut"),
    "no_vertical_cut": (msi()[msi().index("VERTICAL") :], "", r":12: .*without a VERTICAL cut"),
    "two_horizontal_cuts": ("VERTICAL", "HORIZONTAL", r":13: a second HORIZONTAL.*line 6"),
    "row_missing": ("90 15\n", "", r":6: HORIZONTAL announces 6 rows, but has 5"),
    "row_too_many": ("350 12\n", "350 12\n355 6\n", r":13: VERTICAL announces 7 rows, but has 8"),
    "broken_count": ("VERTICAL 7", "VERTICAL 7.5", r":13: .*number of rows"),
    "duplicates_disagree": ("330 6", "360 6", r":12: .*6 dB at 0 degrees.*0 dB on line 7"),
    "not_a_number": ("90 15", "90 nan", r':9: .*"90 nan"'),
    "word_for_an_angle": ("90 15", "ninety 15", r':9: .*"ninety 15"'),
    "long_row": ("90 15", "90 " + "°" * 40, r':9: .*"90 °+"'),
    "one_number": ("90 15", "90,15", r':9: .*"90,15"'),
    "three_numbers": ("90 15", "90 15 16", r':9: .*"90 15 16"'),
    "angle_out_of_range": ("90 15", "900 15", r":9: the angle is 900"),
    "both_signs": ("90 15", "90 -15", r":9: .*-15 here and 25 on line 10"),
    "empty": (msi(), "", r": .*empty"),
}


@pytest.mark.parametrize(("old", "new", "message"), REFUSALS.values(), ids=REFUSALS)
def test_a_refusal_gives_file_line_and_cause(old, new, message, tmp_path):
    done = run("check", write_scene(tmp_path, msi().replace(old, new)), status=2)
    assert re.search(r"panel\.msi" + message, done.stderr), done.stderr


# ---- Properties


def respell(rng):
    """The file of msi(), as another exporter might write it."""
    gap, point = rng.choice([" ", "\t", "   ", " \t", "\u00a0"]), rng.choice(".,")
    case = rng.choice([str.upper, str.lower, str.title])

    def number(value):
        return format(value, rng.choice(["g", ".2f", "+.3f", "07.2f", ".4e"])).replace(".", point)

    def cut(heading, rows):
        rows = [(angle - rng.choice([0, 360]), value) for angle, value in rows + rng.sample(rows, k=2)]
        rng.shuffle(rows)
        count = rng.choice([f"{gap}{len(rows)}", ""])
        return [case(heading) + count, *(number(angle) + gap + number(value) for angle, value in rows)]

    gain, unit = rng.choice([(17, "dBi"), (14.85, "dBd")])
    header = [
        case("gain") + rng.choice([gap, ": ", " = "]) + number(gain) + rng.choice(["", gap]) + case(unit)
    ]
    header += rng.sample(
        ["NAME 65° Gain 3", "FREQUENCY 1710-1880", "TILT", "GAIN_TOLERANCE 1", "# a note"], k=3
    )
    rng.shuffle(header)
    first, second = rng.sample([cut("horizontal", HORIZONTAL), cut("vertical", VERTICAL)], k=2)
    end = rng.choice(["\n", "\r\n", "\r", " \n\n", "\t\r\n  "])
    text = end.join(header + first + second) + rng.choice(["", end])
    return text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


@pytest.mark.parametrize("count", sample_and_whole(8, 40))
def test_respellings_give_the_same_bits(tmp_path, count):
    clean, _ = measure(tmp_path, msi())
    for seed in range(count):
        gains, warnings = measure(tmp_path, respell(random.Random(seed)))
        assert_array_equal(gains, clean, err_msg=f"seed {seed}")
        assert not warnings, seed


def mutate(rng):
    content = bytearray(msi().encode())
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(content))
        inserted = rng.choice([b"", b"-", b"\n", b" ", b",", b"9", b"e99", b"inf", rng.randbytes(1)])
        content[start : start + rng.choice([0, 1, 1, 12])] = inserted
    return bytes(content)


def test_mutations_give_a_finite_gain_or_a_refusal_that_names_the_file(tmp_path):
    statuses = set()
    for seed in range(60):
        config = write_scene(tmp_path, mutate(random.Random(seed)))
        done = run("explain", config, "--ue", seed % len(BY_HAND), "--json", status=None)
        statuses.add(done.returncode)
        if done.returncode == 0:
            assert np.isfinite(json.loads(done.stdout)["serving"]["antenna_gain_db"]), seed
        else:
            assert done.returncode == 2 and "panel.msi" in done.stderr, seed
    assert statuses == {0, 2}
