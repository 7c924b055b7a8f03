"""`optimise` against the NumPy model of validate/plan_model.py, and its plans as `run` reads them."""

import csv
import itertools
import json
import os
import signal
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from equality import cpu_contenders
from harness import BINARY, ROOT, read_datasets, run, sampled, simulate, write_config
from plan_cases import small_case, small_gains
from plan_model import OBJECTIVES, PARAMETERS, Links, Objective, Search, choices, from_db, plan_of

SITES_M = [(0, 0), (450, 50), (200, 400)]
SECTORS = [
    {"name": f"{'ABC'[site]}-{k}", "x_m": x_m, "y_m": y_m, "azimuth_deg": 120 * k + 20 * site}
    | {"electrical_tilt_deg": (5 * site + 3 * k) % 8}
    for site, (x_m, y_m) in enumerate(SITES_M)
    for k in range(3)
]
POINTS = [{"x_m": x, "y_m": y} for x, y in np.random.default_rng(0).uniform(-200, 600, (301, 2)).round()]
WEIGHTS = np.random.default_rng(1).choice([0, 0.3, 1, 7.1], len(POINTS))
BASE = {"drops": 16, "slots": 0, "output.links": True, "layout.type": "list", "layout.sectors": SECTORS}
BASE |= {
    "ue.per_sector": 23,
    "optimise": {"drops": 16, "sweeps": 1, "check_drops": 0, "sinr_threshold_db": 3},
}
EXACT = {"ue.per_sector": None, "ue.positions": POINTS, "propagation": {"shadowing": False, "los": "never"}}
EXACT |= {"drops": 1, "optimise.drops": 1}
ALL_RANGES = {
    "optimise": {"electrical_tilt_deg": [0, 14], "mechanical_tilt_deg": [0, 4], "tilt_step_deg": 2}
    | {"azimuth_change_deg": [-20, 20], "azimuth_step_deg": 10, "power_change_db": [-2, 1]}
}


def merged(*configs):
    """Dicts of the same group are joined."""
    config = {}
    for key, value in itertools.chain.from_iterable(each.items() for each in configs):
        for name, member in value.items() if isinstance(value, dict) else [(None, value)]:
            config[f"{key}.{name}" if name else key] = member
    return config


def with_sectors(**own):
    return {"layout.sectors": [sector | own.get(f"s{i}", {}) for i, sector in enumerate(SECTORS)]}


def optimise(folder, config, *options, status=0):
    return run("optimise", write_config(folder, config), "-o", folder / "plan", *options, status=status)


def planned(folder):
    run("run", folder / "plan" / "plan.cfg", "-o", folder / "after.h5", "--quiet")
    return read_datasets(folder / "after.h5")


def changes(folder):
    return list(csv.DictReader((folder / "plan" / "changes.csv").read_text().splitlines()))


def apart_deg(first, second):
    return abs((first - second + 180) % 360 - 180)


def gain_of(objective, links, start, plan):
    return objective.gain(*(objective.of(links.received_mw(each)) for each in (start, plan)))


@pytest.mark.parametrize("name", OBJECTIVES)
@pytest.mark.parametrize("sectors", sampled([3, 4, 5, 6], lambda _, sectors: sectors == 5))
def test_small_cases_reach_the_best_of_all_plans(sectors, name):
    case = small_case(BINARY, sectors, seed=0, listed=True)
    ours, best = small_gains(case, case.run(), name)
    assert 0 < 0.99 * best <= ours <= best + 1e-9


@pytest.mark.parametrize("budget", [1, 2, 4])
def test_a_budget_does_as_well_as_the_best_change_first(tmp_path, budget):
    config = merged(BASE, EXACT, {"optimise": {"sweeps": 10, "max_changes": budget}})
    optimise(
        tmp_path,
        config
        | {"optimise.objective": "mean_sinr", "optimise.azimuth_change_deg": [-20, 20]}
        | {"optimise.electrical_tilt_deg": [0, 15]},
    )
    before = simulate(config)
    links, start, objective = Links(before), plan_of(before), Objective("mean_sinr")
    settings = choices(start, np.arange(16.0), np.arange(-20.0, 21, 5))
    rival = Search(links, objective, start, settings).best_change_first(budget)
    assert gain_of(objective, links, rival, plan_of(planned(tmp_path))) >= -1e-9


# ---- Reported gains

FAR = [sector | {"x_m": sector["x_m"] + 6e5 + 0.3, "y_m": sector["y_m"] + 5.8e6 + 0.3} for sector in SECTORS]
HILLS = {"layout.origin_deg": [36.6, -84.17], "terrain.file": ROOT / "configs" / "hills" / "jacksboro.tif"}
SCENES = {
    "plain": {},
    "weights": EXACT | {"ue.positions": [ue | {"weight": w} for ue, w in zip(POINTS, WEIGHTS, strict=True)]},
    "area": {"optimise.area_m": [-100, -100, 500, 250]},
    "bias": with_sectors(s1={"selection_bias_db": 6}, s5={"selection_bias_db": -4, "feeder_loss_db": 2}),
    "off": with_sectors(s0={"state": "off"}, s7={"state": "off"}),
    "interferer": {"interferers": [{"x_m": 200, "y_m": 150, "power_dbm": 40, "duty_cycle": 0.5}]},
    "second_network": {"second_network": {"layout": "shifted", "shift_m": [150, 80], "acir_db": 5}},
    "terrain": HILLS | {"propagation.model": "p1812"},
    "antenna_file": {"sector.antenna": ROOT / "configs" / "town" / "panel_65deg_t6.msi"}
    | {"layout.sectors": [sector | {"electrical_tilt_deg": None} for sector in SECTORS]}
    | {"sector.mechanical_tilt_deg": -4, "optimise.mechanical_tilt_deg": [-4, 8]},
    "few_links": {"optimise.links_per_ue": 5},
    "far": {"layout.sectors": FAR},
}


def scene_objective(name, config, before):
    sectors, x_m, y_m = config["layout.sectors"], before["ue/x_m"].ravel(), before["ue/y_m"].ravel()
    west, south, east, north = config.get("optimise.area_m", [-np.inf, -np.inf, np.inf, np.inf])
    return Objective(
        name,
        rsrp_threshold_dbm=config.get("optimise.rsrp_threshold_dbm", -110),
        sinr_threshold_db=3,
        weight=np.resize([ue.get("weight", 1) for ue in config.get("ue.positions", [{}])], len(x_m)),
        scored=(x_m >= west) & (x_m <= east) & (y_m >= south) & (y_m <= north),
        bias_db=np.array([sector.get("selection_bias_db", 0) for sector in sectors]),
        aggressors_over_noise=from_db(np.ravel(before.get("ue/inr_db", -np.inf))),
    )


@pytest.mark.parametrize(
    "case",
    sampled([*itertools.product(SCENES, OBJECTIVES)], lambda i, _: i % 4 == i // 4 % 4 or i // 4 == 1),
    ids="-".join,
)
def test_the_reported_gain_is_the_models(tmp_path, case):
    scene, name = case
    config = merged(
        BASE, ALL_RANGES, SCENES[scene], {"optimise": {"objective": name, "rsrp_threshold_dbm": -95}}
    )
    done = optimise(tmp_path, config, "--json")
    assert "_step_deg has no effect" not in done.stderr
    report = json.loads(done.stdout)
    before, after = simulate(config), planned(tmp_path)
    on = np.array([[sector.get("state") != "off"] for sector in config["layout.sectors"]])

    def received_mw(result):
        if scene != "antenna_file":  # whose gains test_antenna_files.py checks
            return on * Links(before).received_mw(plan_of(result))
        return from_db(result["sector/power_dbm"] - result["link/coupling_loss_db"]).reshape(-1, len(on)).T

    objective, mw = scene_objective(name, config, before), [received_mw(before), received_mw(after)]
    assert report["changes"] > 0
    assert report["gain"] == pytest.approx(objective.gain(*map(objective.of, mw)), abs=2e-3)
    coverage = next(gain for gain in reversed(report["gains"]) if gain["quantity"] == "coverage")
    shares = [100 * replace(objective, name="coverage").of(each) for each in mw]
    assert [coverage["before"], coverage["after"]] == pytest.approx(shares, abs=2e-3)
    assert np.array_equal(before.get("ue/inr_db"), after.get("ue/inr_db"))


@pytest.mark.parametrize("name", OBJECTIVES)
def test_gains_accumulate_with_the_largest_first(tmp_path, name):
    config = merged(BASE, EXACT, ALL_RANGES, {"optimise.objective": name})
    optimise(tmp_path, config)
    before, rows = simulate(config), changes(tmp_path)
    links, objective = Links(before), Objective(name, sinr_threshold_db=3)
    start, plan = plan_of(before), plan_of(planned(tmp_path))
    order = [int(row["sector"]) for row in rows]

    def gain_with(sectors):
        return gain_of(objective, links, start, np.where(np.isin(range(9), sectors)[:, None], plan, start))

    assert len(order) > 4
    gains = [gain_with(order[: rank + 1]) for rank in range(len(order))]
    assert [float(row["cumulative_gain"]) for row in rows] == pytest.approx(gains, abs=2e-3)
    if name in ("mean_sinr", "fair_throughput"):
        for rank, gain in enumerate(gains):
            assert gain >= max(gain_with([*order[:rank], other]) for other in order[rank:]) - 1e-9
    else:  # these are ordered by a smoothed count of UEs
        half = len(order) // 2
        assert gain_with(order[:half]) > gain_with(order[-half:])


def test_a_gain_that_fresh_drops_do_not_confirm_is_not_proposed(tmp_path):
    config = merged(BASE, {"ue.per_sector": 2, "optimise": {"objective": "mean_sinr", "drops": 4}})
    config["layout.sectors"] = [sector | {"electrical_tilt_deg": 12} for sector in SECTORS]
    done = optimise(tmp_path, config | {"optimise.electrical_tilt_deg": [10, 13]}, "--json")
    report = json.loads(done.stdout)
    assert report["gains"][0]["gain"] > 0 and "do not confirm" in done.stderr
    assert report["gain"] == 0 and not changes(tmp_path)
    assert np.array_equal(plan_of(planned(tmp_path)), plan_of(simulate(config)))


# ---- Constraints


def random_constraints(seed):
    """Some values start outside their range, and some sectors too close, but a plan always exists."""
    random = np.random.default_rng(seed)
    settings = {
        "objective": OBJECTIVES[seed % 4],
        "electrical_tilt_deg": [random.choice([0, 0, 1]), random.integers(8, 15)],
        "azimuth_change_deg": [-10 * random.integers(2, 7), 10 * random.integers(2, 7)],
        "power_change_db": [-random.integers(7), 0],
        "min_angle_deg": random.choice([0, 90, 110]),
        "sinr_threshold_db": random.choice([-3, 12]),
        "frozen": random.choice([None, "B-*", "A-1, C-?"]),
        "area_m": [-200, -200, 600, 300] if random.random() < 0.3 else None,
        "max_changes": random.choice([None, None, 5, 6]),
        "links_per_ue": random.choice([3, 9]),
    }
    own = {
        "s0": {"max_electrical_tilt_deg": 5, "min_azimuth_deg": 350, "max_azimuth_deg": 15},
        "s4": {"min_power_dbm": 45, "min_electrical_tilt_deg": 0},
    }
    if random.random() < 0.5:
        own["s2"] = {"azimuth_deg": 215, "min_electrical_tilt_deg": 7}
    else:
        settings["electrical_tilt_deg"][0] = 0
        settings["max_coverage_loss"] = random.choice([0, 0.005])
        settings["rsrp_threshold_dbm"] = -90
    return merged(BASE, with_sectors(**own), {"seed": seed, "optimise": settings})


def check_constraints(folder, config):
    config = {key: value for key, value in config.items() if value is not None}
    before, after, rows = simulate(config), planned(folder), changes(folder)
    start, plan = plan_of(before), plan_of(after)
    changed = np.flatnonzero((start != plan).any(axis=1))
    assert sorted(int(row["sector"]) for row in rows) == list(changed)
    assert len(changed) <= config.get("optimise.max_changes", 9)
    for row in rows:
        assert row["name"] == SECTORS[int(row["sector"])]["name"]
        for age, values in (("old", start), ("new", plan)):
            assert [float(row[f"{age}_{key}"]) for key in PARAMETERS] == list(values[int(row["sector"])])
    frozen = {None: [], "B-*": [3, 4, 5], "A-1, C-?": [1, 6, 7, 8]}[config.get("optimise.frozen")]
    for index, own in enumerate(config["layout.sectors"]):
        if index in frozen or ("optimise.area_m" in config and own["y_m"] > config["optimise.area_m"][3]):
            assert index not in changed
            continue
        tilt, mechanical, azimuth, power = plan[index]
        turn = (azimuth - start[index, 2] + 180) % 360 - 180
        for key, value in (
            ("electrical_tilt_deg", tilt),
            ("azimuth_change_deg", turn),
            ("power_change_db", power - 46),
        ):
            assert config[f"optimise.{key}"][0] <= value <= config[f"optimise.{key}"][1]
        assert own.get("min_electrical_tilt_deg", -90) <= tilt <= own.get("max_electrical_tilt_deg", 90)
        assert power >= own.get("min_power_dbm", 0) and mechanical == 0
        assert "min_azimuth_deg" not in own or not own["max_azimuth_deg"] < azimuth < own["min_azimuth_deg"]
    sites = plan[:, 2].reshape(3, 3)
    assert apart_deg(sites, np.roll(sites, 1, axis=1)).min() >= config["optimise.min_angle_deg"]
    coverage = replace(
        scene_objective("coverage", config, before), sinr_threshold_db=config["optimise.sinr_threshold_db"]
    )
    assert (
        gain_of(coverage, Links(before), start, plan)
        >= -100 * config.get("optimise.max_coverage_loss", 1) - 1e-9
    )
    return len(changed)


@pytest.mark.slow
@pytest.mark.parametrize("first_seed", sampled(range(0, 96, 16), lambda index, _: index == 0))
def test_constraints_hold_in_every_plan(tmp_path, first_seed):
    changed = []
    for seed in range(first_seed, first_seed + 16):
        folder, config = tmp_path / str(seed), random_constraints(seed)
        folder.mkdir()
        optimise(folder, config)
        changed.append(check_constraints(folder, config))
    assert np.count_nonzero(changed) >= 10


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"optimise.electrical_tilt_deg": [9, 3]}, "(9, 3) is empty"),
        (with_sectors(s4={"min_electrical_tilt_deg": 20}), "B-1 has no electrical_tilt_deg"),
        ({"optimise.frozen": "*"}, "no sector can change"),
        ({"optimise.frozen": "D-*"}, '"D-*", which is no sector'),
        ({"optimise.area_m": [900, 900, 999, 999]}, "outside the scored area"),
        (EXACT | {"optimise.area_m": [-1, -1, 1, 1]}, "no UE is scored"),
        ({"optimise": {"min_angle_deg": 125, "azimuth_change_deg": [-60, 60]}}, "min_angle_deg"),
        (with_sectors(s1={"azimuth_deg": 30}) | {"optimise.min_angle_deg": 60}, "min_angle_deg"),
        ({"optimise": {"electrical_tilt_deg": [8, 12], "max_changes": 8}}, "9 sectors must change"),
        ({"optimise": {"power_change_db": [-60, -55], "max_coverage_loss": 0.01}}, "0.01 cannot be kept"),
    ],
)
def test_impossible_constraints_are_refused(tmp_path, settings, cause):
    assert cause in optimise(tmp_path, merged(BASE, settings), status=2).stderr
    assert not list(tmp_path.glob("plan/*"))


# ---- The command


@pytest.mark.slow
@pytest.mark.parametrize("name", sampled(OBJECTIVES, lambda _, name: name == "fair_throughput"))
def test_every_backend_gives_the_same_plan(tmp_path, monkeypatch, name):
    config = merged(
        BASE, ALL_RANGES, {"optimise": {"objective": name, "max_changes": 6, "links_per_ue": 7, "drops": 8}}
    )

    def files(*options):
        optimise(tmp_path, config, "--force", *options)
        return {
            file: (tmp_path / "plan" / file).read_text() for file in ("plan.cfg", "changes.csv", "gains.csv")
        }

    expected = files("--backend", "reference", "--threads", 1)
    assert changes(tmp_path)
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")  # as the other tests hold the cores
    assert files("--backend", "cpu", "--threads", 3) == expected
    for contender in cpu_contenders(BINARY):
        monkeypatch.setenv("SECTORSIM_CPU", contender.instruction_set)
        assert files("--backend", "cpu", "--threads", 1) == expected


def cpu_seconds(process):
    ticks = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11]
    return int(ticks) / os.sysconf("SC_CLK_TCK")


@pytest.mark.slow
@pytest.mark.parametrize("budget", [None, 5])
def test_an_interrupt_keeps_the_best_plan_so_far(tmp_path, budget):
    config = random_constraints(1) | {"optimise.sweeps": 100_000, "optimise.max_changes": budget}
    command = [BINARY, "optimise", write_config(tmp_path, config), "-o", tmp_path / "plan"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and cpu_seconds(process) < 0.4:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert "The best plan so far" in process.communicate()[1]
    assert process.returncode == 3
    assert check_constraints(tmp_path, config) > 1
    before, objective = simulate(config), Objective(config["optimise.objective"])
    assert (
        gain_of(objective, Links(before), plan_of(before), plan_of(read_datasets(tmp_path / "after.h5"))) > 0
    )


def test_a_plan_is_replaced_only_with_force(tmp_path):
    optimise(tmp_path, merged(BASE, EXACT))
    first = {path: path.read_bytes() for path in (tmp_path / "plan").iterdir()}
    other = merged(BASE, EXACT, {"optimise.max_changes": 1})
    assert "--force" in optimise(tmp_path, other, status=2).stderr
    run("optimise", tmp_path / "plan" / "plan.cfg", "-o", tmp_path / "plan", "--force", status=2)
    assert first == {path: path.read_bytes() for path in (tmp_path / "plan").iterdir()}
    optimise(tmp_path, other, "--force")
    assert len(changes(tmp_path)) == 1
