"""Holds `sectorsim optimise` against enumeration and against the searches of plan_model.py.

Every plan is scored by that model. Prints a table, and fails on a miss.
"""

import argparse
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from plan_cases import HILLS, NOTHING_RANDOM, PANELS, Case, groups, small_case, small_gains
from plan_model import OBJECTIVES, Array, Links, Objective, Search, choices, panel_dbi, plan_of
from program import DEFAULT_BINARY

Row = tuple[str, bool | None]  # None: reported without a target
Points = Callable[[np.random.Generator, int], Array]

ROUNDING = 1e-6
FRESH_SEED = 1000
SEARCH_POINTS, FRESH_POINTS = 2500, 20_000
BUDGETS = (5, 10, 20)


def enumerated(binary: Path) -> Iterator[Row]:
    for listed, sizes, seeds in ((True, (3, 4, 5, 6), 20), (False, (3, 4), 5)):
        gains = []
        for case in (small_case(binary, size, seed, listed) for size in sizes for seed in range(seeds)):
            run = (case if listed else case.plus(f"seed={FRESH_SEED}", "drops=500")).run()
            gains.append([small_gains(case, run, name) for name in OBJECTIVES])
        for name, (ours, best) in zip(OBJECTIVES, np.transpose(gains, (1, 2, 0)), strict=True):
            shares = 100 * (ours + ROUNDING) / (best + ROUNDING)
            label = "listed" if listed else "dropped"
            yield (
                f"{label:8}{name:16} least {shares.min():5.1f}% of the best gain, "
                f"in all {100 * ours.sum() / best.sum():5.1f}%; {sum(shares >= 99)} of {len(ours)} reach 99%",
                bool(shares.min() >= 99) if listed else None,
            )


def grid(binary: Path) -> Iterator[Row]:
    """The default network. Each of 20 groups of fresh drops is scored alone, for an interval."""
    case, turn = Case(binary, ()), np.exp(1j * np.pi / 3)
    runs = [case.plus(f"seed={FRESH_SEED + i}", "drops=10").run() for i in range(20)]
    samples = [Links(run, images_m=500 * (3 + 2 * turn) * turn ** np.arange(6)) for run in runs]
    common = choices(plan_of(runs[0]), np.arange(16.0), np.zeros(1))[:, :, 0].swapaxes(0, 1)
    objectives = [Objective(name) for name in OBJECTIVES]

    def received_mw(plan: Array) -> Array:
        return np.hstack([links.received_mw(plan) for links in samples])

    scores = np.array([[objective.of(mw) for objective in objectives] for mw in map(received_mw, common)])
    for objective, tilt_deg in zip(objectives, scores.argmax(axis=0), strict=True):
        best, scrambled = common[tilt_deg], common[0].copy()
        scrambled[:, 0] = np.random.default_rng(1).integers(16, size=len(best))
        best_mw = received_mw(best)
        for label, start in (("scrambled", scrambled), ("common", best)):
            tilts = groups(index=np.arange(len(start)), electrical_tilt_deg=start[:, 0])
            ours = case.plus(f"optimise.objective={objective.name}", f"layout.overrides={tilts}")
            plan, report = ours.optimise(start)
            plan_mw = received_mw(plan)
            gain = objective.gain(objective.of(best_mw), objective.of(plan_mw))
            parts = zip(np.hsplit(best_mw, len(runs)), np.hsplit(plan_mw, len(runs)), strict=True)
            gains = [objective.gain(objective.of(before), objective.of(after)) for before, after in parts]
            ci95 = 2.093 * np.std(gains, ddof=1) / len(runs) ** 0.5  # Student's t
            confirmed = gain > ci95 and report["gain"] - gain <= np.hypot(ci95, report["gain_ci95"])
            yield (
                f"{label:10}{objective.name:16} over {tilt_deg} deg everywhere: {gain:+.3f} +/- {ci95:.3f} "
                f"{report['gain_unit']}; reports {report['gain']:+.3f}, {report['changes']} changes, "
                f"{report['search_s']:.1f} s",
                gain >= 0 if start is scrambled else bool(confirmed or report["gain"] == 0),
            )


def gains_on(links: Links, objective: Objective, start: Array, plans: Iterable[Array]) -> list[float]:
    before = objective.of(links.received_mw(start))
    return [objective.gain(before, objective.of(links.received_mw(plan))) for plan in plans]


def compared(case: Case, dropping: str, points: Points, subcarriers: int, seeds: int) -> Iterator[Row]:
    """Gains on fresh points in per cent, as means over several sets of search points."""
    objective = Objective("fair_throughput", subcarriers, 15e3, max_sinr_db=22.25, load_sharing=False)
    run = replace(case, points_m=points(np.random.default_rng(FRESH_SEED), FRESH_POINTS)).run()
    fresh, start = Links(run, panel_dbi), plan_of(run)
    settings = choices(start, np.arange(15.0), np.arange(-30.0, 31, 10))
    gains: dict[str, list[list[float]]] = {}
    for seed in range(seeds):
        dropped = case.plus(f"seed={seed}", dropping, "ue.indoor_fraction=0", "ue.min_distance_m=0")
        listed = replace(
            case.plus(f"seed={seed}"), points_m=points(np.random.default_rng(seed), SEARCH_POINTS)
        )
        problem = Links(listed.run(), panel_dbi), objective, start, settings
        plans = {
            "one at a time": Search(*problem).one_at_a_time(),
            "annealing": Search(*problem).anneal(seed),
            "ours, same points": listed.optimise(start)[0],
            "ours, default UEs": dropped.optimise(start)[0],
        }
        for budget in (budget for budget in BUDGETS if budget < len(start)):
            limit = f"optimise.max_changes={budget}"
            plans[f"best first, {budget}"] = Search(*problem).best_change_first(budget)
            plans[f"ours, same points, {budget}"] = listed.plus(limit).optimise(start)[0]
        both = [gains_on(links, objective, start, plans.values()) for links in (fresh, problem[0])]
        for name, *pair in zip(plans, *both, strict=True):
            gains.setdefault(name, []).append(pair)
    means = {name: np.mean(values, axis=0) for name, values in gains.items()}
    for name, (mean, own) in means.items():
        rivals = ("one at a time", "annealing") if name[-1] == "s" else (f"best first, {name.split()[-1]}",)
        each = " ".join(f"{gain:5.1f}" for gain, _ in gains[name])
        yield (
            f"{name:24}{mean:6.2f}% ({each}); on the search points {own:5.2f}%",
            all(mean >= means[rival][0] for rival in rivals) if name.startswith("ours") else None,
        )


def hills(binary: Path, seeds: int) -> Iterator[Row]:
    def in_disc(random: np.random.Generator, count: int) -> Array:
        return np.asarray(
            3500 * np.sqrt(random.random(count)) * np.exp(2j * np.pi * random.random(count))
        ).round(1)

    return compared(Case(binary, HILLS), "ue.per_sector=10", in_disc, 1200, seeds)


def sector_list(binary: Path, path: Path, seeds: int) -> Iterator[Row]:
    """A list of 10 MHz LTE sectors that lie within about 500 m of their middle."""

    def in_square(random: np.random.Generator, count: int) -> Array:
        return np.asarray(random.uniform(-600, 600, (count, 2)).round(1) @ np.array([1, 1j]))

    case = Case(binary, (*PANELS, *NOTHING_RANDOM, "layout.type=file", f"layout.file={path}"))
    return compared(
        case.plus("carrier.bandwidth_mhz=10"), "ue.area_m=[-600,-600,600,600]", in_square, 600, seeds
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", nargs="?", type=Path, help="Mavenir_locs.csv, for the comparison on a list")
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--seeds", type=int, default=3, help="sets of search points in the comparisons")
    parser.add_argument("--only", nargs="+", choices=("enumerated", "grid", "hills", "list"))
    args = parser.parse_args()
    parts = {"enumerated": enumerated(args.binary), "grid": grid(args.binary)}
    parts["hills"] = hills(args.binary, args.seeds)
    if args.list:
        parts["list"] = sector_list(args.binary, args.list.resolve(), args.seeds)
    elif "list" in (args.only or ()):
        parser.error("--only list needs the list's path")
    misses = 0
    for name in args.only or parts:
        print(name)
        for text, held in parts[name]:
            print(f"  {'' if held is None else 'ok' if held else 'MISS':5}{text}", flush=True)
            misses += held is False
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
