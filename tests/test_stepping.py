"""A Simulation: what it shows, what its actions do, and which it refuses."""

import gc
import re
import runpy
import threading

import numpy as np
import pytest
import sectorsim
import stepping
from harness import ROOT, simulate
from loop_scenes import PLAIN, PURE_SHANNON, RB_HZ, RB_NOISE_DBM, SLOT_S, cell
from scenes import listed, sector, ues_at
from stepping import CLUSTERS, FILES, MCS, OBSERVED, SLOTS, STEPPED

pytestmark = pytest.mark.slow  # Python cannot load a library that is built with the sanitizers
FAIR = {"scheduler.type": "proportional_fair"}
BRIEF = {"warmup_slots": 0, "slots": 40}
ONE_ANTENNA = [name for name in STEPPED if "clusters" not in name]


def finish(simulation, **actions):
    while not simulation.done:
        simulation.step(**actions)
    return simulation.result()


def assert_same_bits(result, expected):
    assert len(expected) > 40
    for name, values in expected.items():
        assert result[name].values.tobytes() == values.tobytes(), name


def shown(simulation):
    return {
        name: np.asarray(getattr(simulation, name)).tobytes()
        for name in OBSERVED
        if hasattr(simulation, name)
    }


@pytest.mark.parametrize("name", STEPPED)
def test_without_actions_or_with_neutral_ones_it_has_the_commands_bits(name):
    expected = simulate(FAIR | STEPPED[name])
    simulation = sectorsim.Simulation(STEPPED[name])
    assert_same_bits(finish(simulation), expected)
    simulation.reset(0)
    powers = {"relative_power": simulation.full_power} if hasattr(simulation, "full_power") else {}
    assert_same_bits(
        finish(simulation, weights=np.ones((simulation.drops, simulation.ues)), **powers), expected
    )


@pytest.mark.parametrize("name", ONE_ANTENNA)
@pytest.mark.parametrize("kind", ["proportional_fair", "round_robin"])
def test_the_built_in_schedulers_choices_give_its_bits(name, kind):
    settings = STEPPED[name] | {"scheduler.type": kind}
    leader, follower = (
        sectorsim.Simulation(settings),
        sectorsim.Simulation(settings | {"scheduler.type": "max_rate"}),
    )
    while not leader.done:
        leader.step()
        follower.step(owners=leader.owners, relative_power=getattr(leader, "relative_power", None))
    assert_same_bits(follower.result(), simulate(settings))


@pytest.mark.parametrize("name", STEPPED)
def test_random_actions_give_the_same_bits_on_both_cpu_backends(name):
    assert stepping.stepped_digest(STEPPED[name], backend="reference") == stepping.stepped_digest(
        STEPPED[name], backend="cpu", threads=2
    )


def test_proportional_fair_in_numpy_has_the_built_in_throughput(record_property, capsys):
    example = runpy.run_path(ROOT / "examples/custom_scheduler.py", run_name="__main__")
    own, built_in = (example[name]["ue/throughput_mbps"].values for name in ("own", "built_in"))
    assert "NumPy" in capsys.readouterr().out
    record_property("difference", own.mean() / built_in.mean() - 1)
    assert own.mean() == pytest.approx(built_in.mean(), rel=0.01)
    assert np.percentile(own, [5, 50, 95]) == pytest.approx(np.percentile(built_in, [5, 50, 95]), rel=0.01)


@pytest.mark.parametrize(
    ("direction", "kind"), [("downlink", "proportional_fair"), ("uplink", "round_robin")]
)
def test_the_default_scheduler_is_that_of_a_run_unless_that_is_equal_share(direction, kind):
    assert (
        f'type = "{kind}"' in finish(sectorsim.Simulation(SLOTS | {"direction": direction})).attrs["config"]
    )


def test_the_next_drops_are_those_of_a_longer_run():
    simulation = sectorsim.Simulation(SLOTS)
    simulation.step()
    simulation.reset()
    assert (simulation.first_drop, simulation.slot) == (3, -3)
    longer = simulate(FAIR | SLOTS | {"drops": 6})
    assert np.array_equal(simulation["ue/x_m"], longer["ue/x_m"][3:])
    result = finish(simulation)
    assert result.attrs["first_drop"] == 3 and simulation.result() is result
    for name in ("ue/throughput_mbps", "samples/sinr", "sector/ue_count"):
        assert np.array_equal(result[name], longer[name][3:])


def test_reports_rates_and_bits_are_shannons():
    snr_db = np.array([0, 10, 20])
    simulation = sectorsim.Simulation(
        cell(snr_db) | FAIR | BRIEF | PURE_SHANNON | {"scheduler.averaging_slots": 4}
    )
    snr = 10 ** (snr_db / 10)
    assert np.asarray(simulation.reported_sinr)[0] == pytest.approx(np.tile(snr, (10, 1)).T, rel=1e-3)
    assert np.isinf(simulation.queued_bits).all()
    owners, power = (
        np.array([0, 0, 1, 1, 1, 2, -1, -1, 2, 2]),
        np.array([1, 3, 0.5, 0.5, 0, 1, 1, 1, 0.01, 1e-7]),
    )
    simulation.step(owners=owners[None, None], relative_power=power[None, None])
    rates = RB_HZ * np.bincount(owners + 1, np.log2(1 + snr[owners] * power))[1:]
    assert np.asarray(simulation.delivered_bits)[0] == pytest.approx(rates * SLOT_S, rel=1e-3, abs=1)
    assert np.asarray(simulation.average_rate_mbps)[0] == pytest.approx(rates / 1e6 / 4, rel=1e-3)
    assert np.array_equal(simulation.granted_rbs, [[2, 3, 3]])
    assert np.array_equal(simulation.owners, [[owners]])
    assert np.allclose(simulation.relative_power, [1, 3, 0.5, 0.5, 0, 1, 0, 0, 0.01, 0], atol=0)


@pytest.mark.parametrize("channel", [{}, {"fading.profile": "clusters", "propagation": {"model": "uma"}}])
def test_a_silent_neighbour_leaves_the_snr(channel):
    pair = listed(sector(power_dbm=30), sector(x_m=400, power_dbm=30)) | ues_at([150, 260])
    base = (
        {"drops": 1, "sector.antenna": "isotropic", "ue.speed_kmh": 0, "mimo.estimation": "ideal"}
        if channel
        else PLAIN
    )
    settings = (
        base | pair | BRIEF | channel | {"carrier.resource_blocks": 8, "scheduler.feedback_delay_slots": 0}
    )
    simulation = sectorsim.Simulation(settings)
    first = int(np.asarray(simulation["ue/serving_sector"])[0, 0])
    power = np.zeros((1, 2, 8))
    power[0, first] = [2, 2, 2, 2, 0, 0, 0, 0]
    power[0, 1 - first] = [0, 0, 0, 0, 1, 1, 1, 1]
    before = np.asarray(simulation.reported_sinr)[0, 0]
    simulation.step(relative_power=power)
    after = np.asarray(simulation.reported_sinr)[0, 0]
    assert np.asarray(simulation.relative_power)[0, first] == pytest.approx(power[0, first])
    assert (after[:4] > 1.1 * before[:4]).all()
    if not channel:
        snr_db = 30 - 10 * np.log10(8) - 40 - 40 * np.log10(150) - RB_NOISE_DBM
        assert 10 * np.log10(after) == pytest.approx([snr_db] * 4 + list(10 * np.log10(before[4:])), abs=0.01)


def test_weighted_proportional_fair_shares_a_static_channel_by_its_weights():
    """Weighted proportional fairness gives each UE a share of the resource in proportion to its weight."""
    simulation = sectorsim.Simulation(cell([5, 12, 20, 15]) | FAIR | {"warmup_slots": 200, "slots": 1000})
    shares = finish(simulation, weights=[[1, 2, 5, 0]])["ue/rb_share"].values[0]
    assert shares == pytest.approx([1 / 8, 2 / 8, 5 / 8, 0], abs=0.005) and shares[3] == 0


def test_weights_steer_the_pairing():
    simulation = sectorsim.Simulation(
        CLUSTERS | {"slots": 20, "mimo.max_ues": 2, "layout.rings": 0, "ue.per_sector": 6}
    )
    plain = finish(simulation)["ue/rb_share"].values
    most, middling = plain.argsort()[:, -1], plain.argsort()[:, 3]
    weights, drops = np.ones((2, 6)), np.arange(2)
    weights[drops, most], weights[drops, middling] = 0, 1e6
    simulation.reset(0)
    steered = finish(simulation, weights=weights)["ue/rb_share"].values
    assert (plain[drops, middling] < 0.5).all()
    assert (steered[drops, most] == 0).all() and (steered[drops, middling] > 0.95).all()


def test_queues_and_deliveries_add_up():
    simulation = sectorsim.Simulation(SLOTS | FILES | {"slots": 60})
    while simulation.slot < 0:
        simulation.step()
    delivered, arrived = 0, []
    while not simulation.done:
        queued = np.asarray(simulation.queued_bits)
        assert np.array_equal(simulation.schedulable, queued > 0)
        simulation.step()
        delivered += np.asarray(simulation.delivered_bits)
        left = queued - simulation.delivered_bits
        arrived.append(np.asarray(simulation.queued_bits) - left)
    result = simulation.result()
    assert np.array_equal(result["ue/delivered_bits"], delivered) and np.array_equal(
        result["ue/queued_bits"], left
    )
    assert (np.array(arrived) % (8 * 150) == 0).all()
    assert np.mean(arrived) == pytest.approx(300 * SLOT_S * 8 * 150, rel=0.1)


def test_a_block_that_is_resent_without_power_does_not_hold_its_process():
    simulation = sectorsim.Simulation(cell([10]) | FAIR | MCS | {"warmup_slots": 0, "slots": 60})
    for _ in range(3):
        simulation.step(relative_power=np.full((1, 1, 10), 1e-5))
    assert (np.asarray(simulation.reserved) == 0).all()
    for _ in range(30):
        simulation.step(relative_power=np.zeros((1, 1, 10)))
    assert (np.asarray(simulation.reserved) == -1).all() and np.asarray(simulation.schedulable).all()


def spoilt(array, place, value):
    array = np.array(array)
    array[place] = value
    return array


def first(mask):
    return tuple(int(index) for index in np.argwhere(mask)[0])


def test_an_illegal_action_is_named_and_changes_nothing():
    settings = (
        SLOTS
        | MCS
        | FILES
        | {"reuse.scheme": "reuse_3", "scheduler.rbs_per_group": 2, "link.bler_target": 0.5}
    )
    simulation, twin = sectorsim.Simulation(settings), sectorsim.Simulation(settings)
    while not (np.asarray(simulation.reserved) >= 0).any():
        simulation.step(), twin.step()
    reserved, serving = np.asarray(simulation.reserved), np.asarray(simulation["ue/serving_sector"])
    schedulable, full = np.asarray(simulation.schedulable), np.asarray(simulation.full_power)
    legal, ones = np.maximum(reserved, -1), np.ones((3, simulation.ues))
    free = (reserved == -1).any(axis=2)[np.c_[:3], serving]
    cases = [
        ("weights", ones, (2, 7), np.nan, "is nan, but must be finite"),
        ("weights", ones, (0, 3), -1, "is -1, but must be finite, and 0 or more"),
        ("weights", ones, (1, 0), 1e39, "is inf"),
        ("relative_power", full, first(full > 0), -0.5, "is -0.5, but must be"),
        ("relative_power", full / 2, first(full == 0), 0.1, "reuse.scheme"),
        ("owners", legal, first(reserved >= 0), -1, "HARQ resends"),
        ("owners", legal, (1, 2, 3), simulation.ues, "a UE that the sector serves"),
        ("owners", legal, (1, 2, 3), -2, "must be -1 or a UE"),
        ("owners", legal, (0, 0, 0), first(serving[0] != 0)[0], "a UE that the sector serves"),
    ]
    for ues, rbs, reason in (
        (schedulable, -2, "switches that RB off"),
        (~schedulable, -1, "nothing to send"),
    ):
        drop, ue = first(ues & free)
        own = (drop, int(serving[drop, ue]))
        cases.append(("owners", legal, (*own, *first(reserved[own] == rbs)), ue, reason))
    before = shown(simulation)
    for name, array, place, value, reason in cases:
        with pytest.raises(sectorsim.InputError, match=re.escape(f"{name}{list(place)}") + f".*{reason}"):
            simulation.step(**{name: spoilt(array, place, value)})
    drop, ue = first(schedulable & free)
    own = (drop, int(serving[drop, ue]))
    for actions, reason in (
        ({"owners": spoilt(legal, (*own, *first(reserved[own] == -1)), ue)}, "scheduler.rbs_per_group"),
        ({"relative_power": full * 1.001}, r"relative_power\[0, 0, :\] has a mean above 1"),
        ({"weights": ones, "owners": legal}, "Give one of the two"),
        ({"weights": ones[:, 1:]}, r"weights has the shape \(3, 34\), but must have \(3, 35\)"),
        ({"owners": legal * 1.0}, "owners is float64, but must be int32"),
        ({"owners": legal.astype(np.int64) + 2**32}, "does not fit int32"),
    ):
        with pytest.raises(sectorsim.InputError, match=reason):
            simulation.step(**actions)
    assert shown(simulation) == before and simulation.slot == twin.slot
    assert finish(simulation)["ue"].equals(finish(twin)["ue"])


@pytest.mark.parametrize(
    ("settings", "action", "reason"),
    [
        (CLUSTERS, "owners", "Steer the pairing with weights"),
        (CLUSTERS, "relative_power", "mimo.rbs_per_subband"),
        (STEPPED["uplink"], "relative_power", "in the uplink"),
        (SLOTS | {"scheduler.type": "round_robin"}, "weights", "no effect on round robin"),
    ],
)
def test_an_action_that_the_job_cannot_take_is_refused(settings, action, reason):
    simulation = sectorsim.Simulation(settings)
    shape = (
        simulation.drops,
        *((simulation.ues,) if action == "weights" else (simulation.sectors, simulation.rbs)),
    )
    with pytest.raises(sectorsim.InputError, match=reason):
        simulation.step(**{action: np.broadcast_to(np.arange(shape[-1]) % 2, shape)})


@pytest.mark.parametrize(
    ("settings", "options", "reason"),
    [
        ({"scheduler.type": "equal_share"}, {}, "cannot be stepped"),
        ({"slots": 0}, {}, "slots = 0 must be 1 or more"),
        ({"interferers": [{"x_m": 5, "y_m": 5}]}, {}, "cannot have aggressors"),
        ({"drops": 100_000}, {}, "Use fewer drops"),
        ({"drops": 100}, {"memory_limit": "1M"}, "fewer drops"),
    ],
)
@pytest.mark.filterwarnings("ignore::sectorsim.SectorsimWarning")
def test_a_job_that_cannot_be_stepped_is_refused(settings, options, reason):
    with pytest.raises(sectorsim.InputError, match=reason):
        sectorsim.Simulation(settings, **options)


def test_calls_out_of_turn_are_refused():
    simulation = sectorsim.Simulation(STEPPED["uplink"])
    with pytest.raises(sectorsim.InputError, match="22 are still to be stepped"):
        simulation.result()
    for first_drop in (-1, 2**32, 2**64):
        with pytest.raises(sectorsim.InputError, match="first_drop"):
            simulation.reset(first_drop)
    while not simulation.done:
        simulation.step()
    for _ in range(2):
        with pytest.raises(sectorsim.InputError, match="Start others first"):
            simulation.step()
        simulation.result()
    with pytest.raises(AttributeError, match="only with the downlink"):
        _ = simulation.full_power
    with pytest.raises(KeyError, match="ue/serving_sector"):
        simulation["ue/serving"]


def test_a_view_follows_the_steps_and_outlives_the_simulation():
    simulation = sectorsim.Simulation(SLOTS, backend="cpu")
    view, copy = np.from_dlpack(simulation.reported_sinr), np.asarray(simulation.reported_sinr)
    assert view.ctypes.data == simulation.reported_sinr.address
    simulation.reset()
    thread = threading.Thread(target=simulation.step)
    thread.start(), thread.join()
    latest = np.asarray(simulation.reported_sinr)
    del simulation, thread
    gc.collect()
    assert not np.array_equal(sectorsim.Simulation(SLOTS, {"seed": 5}).reported_sinr, latest)
    assert np.array_equal(view, latest) and not np.array_equal(view, copy)
