"""The limits in docs/limits.md at their edges, and sizes at the extremes.

validate/refusals.py times the refusals.
"""

import json
import subprocess

import pytest
import refusals
from harness import BINARY, run, simulate, write_config

ONE_SECTOR = {"layout": {"rings": 0, "sectors_per_site": 1, "wrap_around": False}}
LARGEST_HEX = {"layout": {"rings": 100, "sectors_per_site": 6}}
HEX_SECTORS = 6 * (1 + 3 * 100 * 101)
POINT = "{x_m=0;y_m=0;}"
ROOMY = "--memory-limit", "1000000G"


def check(folder, config, *options):
    return json.loads(run("check", write_config(folder, config), "--json", *options).stdout)


def refusal(folder, config, *options, command="check"):
    return run(command, write_config(folder, config), *options, status=2, cwd=folder).stderr.splitlines()[-1]


def is_quick(case):
    return not case.parts and "10,000 combinations" not in case.name


@pytest.mark.slow
@pytest.mark.parametrize("case", [*filter(is_quick, refusals.CASES)], ids=lambda case: case.name)
def test_the_timed_cases_without_a_large_file_are_refused(tmp_path, case):
    assert refusals.measure(BINARY, case, tmp_path)[1]


@pytest.mark.parametrize("key", ["", "layout.file", "ue.file", "sector.antenna"])
def test_a_file_one_byte_over_the_limit(tmp_path, key):
    path = tmp_path / "large"
    with path.open("wb") as file:
        file.truncate(refusals.FILE_BYTES + 1)
    words = ["--set", f"{key}={path}"] if key else [path]
    words += ["--set", "layout.type=file"] if key == "layout.file" else []
    assert f"{path} is larger than the limit of 256 MiB" in run("check", *words, status=2).stderr


@pytest.mark.parametrize("size", [0, 1, 65_535, 65_536, 65_537, 131_072])
@pytest.mark.parametrize("end", [b"", b"\r", b"\r\n", "é".encode(), b"\xe9", b"\xed\xa0\x80"])
def test_a_file_or_pipe_is_read_whole_whatever_its_size_and_end(tmp_path, size, end):
    text = (b"\rdrops = 7; #" + end).rjust(size)
    (tmp_path / "a.cfg").write_bytes(text)
    for path in (tmp_path / "a.cfg", "/dev/stdin"):
        done = subprocess.run([BINARY, "check", path], input=text, capture_output=True, check=True)
        assert b"drops = 7;" in done.stdout


def test_nesting(tmp_path):
    assert "drops is a list of 1" in refusal(tmp_path, "drops = " + "(" * 16 + ")" * 16)
    assert "nested more than 16 deep" in refusal(tmp_path, "drops = " + "(" * 17 + ")" * 17)


@pytest.mark.parametrize(("count", "message"), [(256, "unknown key"), (257, "more than 256 keys")])
def test_keys_in_a_group(tmp_path, count, message):
    keys = [f"k{number}=1" for number in range(count)]
    assert message in refusal(tmp_path, ";".join(keys))
    assert message in refusal(tmp_path, "ue = {" + ";".join(keys) + "}")
    assert message in refusal(tmp_path, "", *(f"--set=ue.{key}" for key in keys))
    assert message in refusal(tmp_path, "", *(f"--set={key.replace('=', '.a=')}" for key in keys))


def test_a_list_is_counted_without_its_last_comma(tmp_path):
    items = f"{POINT}," * 10_000
    assert check(tmp_path, f"slots = 0; interferers = ({items});")["config"].count("x_m") == 10_000
    message = refusal(tmp_path, f"\ninterferers = ({items}\n{POINT});")
    assert message.endswith(":2: interferers has more than the limit of 10000 items")


@pytest.mark.parametrize(
    ("key", "name"), [("sectors", "sectors"), ("overrides", "overrides"), ("x", "this list")]
)
def test_the_lists_of_a_layout(tmp_path, key, name):
    config = f"layout = {{ {key} = ({'{},' * 200_001}); }};"
    assert f"{name} has more than the limit of 200000 items" in refusal(tmp_path, config)


@pytest.mark.slow
def test_listed_ues_may_outnumber_the_sectors_limit(tmp_path):
    assert check(tmp_path, f"ue = {{ positions = ({f'{POINT},' * 200_001}); }};")["ues"] == 200_001


@pytest.mark.slow
def test_a_long_sector_list_counts_only_distinct_selected_rows(tmp_path):
    config = {"layout": {"type": "file", "file": "s.csv"}, "ue.min_distance_m": 0}
    (tmp_path / "s.csv").write_text("x_m,y_m\n" + "".join(f"{n},1.250\n" for n in range(430_000)))
    assert "sectors or more, but a run may have 200000" in refusal(tmp_path, config)
    assert check(tmp_path, config | {"layout.area_m": [429_990, 0, 1e6, 9]})["sectors"] == 10
    (tmp_path / "s.csv").write_text("x_m,y_m\n" + "5,5\n" * 430_000 + "9,9\n")
    assert check(tmp_path, config)["sectors"] == 2


def test_overrides_by_name_follow_a_renaming():
    sectors = [
        {"x_m": 500 * n, "y_m": 0} | ({"name": name} if name else {}) for n, name in enumerate([*"bdbc", ""])
    ]
    overrides = [
        {"name": "b", "power_dbm": 1},
        {"index": 0, "name": "e"},
        {"index": 1, "name": "a"},
        {"index": 4, "name": "c"},
        *({"name": name, "height_m": height} for name, height in zip("abce", (11, 12, 13, 14), strict=True)),
    ]
    found = simulate({"slots": 0, "layout": {"type": "list", "sectors": sectors, "overrides": overrides}})
    assert list(found["sector/power_dbm"]) == [1, 46, 1, 46, 46]
    assert list(found["sector/height_m"]) == [14, 11, 12, 13, 13]


SECOND = {"second_network.layout": "co_sited"}
WIDE = ONE_SECTOR | {"carrier.resource_blocks": 100, "drops": 1000, "slots": 10**9}


@pytest.mark.parametrize(
    ("config", "key", "most", "message"),
    [
        (LARGEST_HEX, "ue.per_sector", 10**8 // HEX_SECTORS, "at most 100000000 UEs"),
        (SECOND, "second_network.ues_per_sector", 10**8 // 57, "more than 100000000 UEs"),
        (ONE_SECTOR | {"ue.per_sector": 10**8}, "drops", 1000, "over all drops"),
        (WIDE, "ue.per_sector", 10_000, "samples"),
        (WIDE | {"scheduler.type": "max_rate", "warmup_slots": 10**9}, "ue.per_sector", 5000, "samples"),
        (WIDE | SECOND, "second_network.ues_per_sector", 4990, "with the aggressors"),
        (
            ONE_SECTOR | SECOND | {"slots": 0, "drops": 10**9, "interferers": [{"x_m": 0, "y_m": 0}] * 18},
            "second_network.ues_per_sector",
            5 * 10**7 - 28,
            "with the aggressors",
        ),
    ],
)
def test_ues_and_work(tmp_path, config, key, most, message):
    assert check(tmp_path, config | {key: most})["working_bytes"] > 0
    assert message in refusal(tmp_path, config | {key: most + 1})


def test_pixels(tmp_path):
    config = {"map": {"width_pixels": 10_000, "height_pixels": 10_001}}
    assert "10000 by 10001 pixels" in refusal(tmp_path, config, command="map")


def added_bytes(folder, config, key):
    return check(folder, config | {key: True})["output_bytes"] - check(folder, config)["output_bytes"]


def test_the_largest_outputs_are_sized_without_overflow(tmp_path):
    assert added_bytes(tmp_path, WIDE | {"ue.per_sector": 10_000}, "output.samples") == pytest.approx(4e18)
    config = LARGEST_HEX | {"slots": 0, "drops": 1000, "ue.per_sector": 550}
    assert added_bytes(tmp_path, config, "output.links") == pytest.approx(21 * 1000 * 550 * HEX_SECTORS**2)


def test_the_largest_closed_loop_is_sized_without_overflow(tmp_path):
    config = ONE_SECTOR | SECOND | {"ue.per_sector": 10**8, "second_network.ues_per_sector": 10**8}
    config |= {"carrier.resource_blocks": 275, "scheduler.type": "max_rate", "traffic.model": "ftp"}

    def working(delay, files):
        changes = {"scheduler.feedback_delay_slots": delay, "traffic.queue_files": files}
        return check(tmp_path, config | changes, *ROOMY)["working_bytes"]

    assert working(1000, 1) - working(0, 1) == pytest.approx(2e8 * 275 * 1000 * 4)
    assert working(0, 10_000) - working(0, 1) == pytest.approx(2e8 * 9999 * 4)
    assert "the smallest batch of this job needs" in refusal(tmp_path, config, "--memory-limit", "1G")
