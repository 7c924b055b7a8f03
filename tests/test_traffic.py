"""Partial load and FTP model 3: the interference they cause, their queues and their bit counts."""

import numpy as np
import numpy_model as model
import pytest
from harness import simulate
from loop_scenes import PLAIN, RB_NOISE_DBM, SLOT_S, SMALL_NETWORK, assert_mean_over_drops, cell
from numpy.testing import assert_allclose, assert_array_equal
from scenes import listed, sector, ues_at

# Each sector puts 20 dBm on an RB. UE 0 loses 120 dB to its own sector, and 132.04 dB to the other.
TWO_CELLS = PLAIN | listed(sector(0), sector(300)) | ues_at([100, 290])
TWO_CELLS |= {"sector.power_dbm": 30, "carrier.resource_blocks": 10, "output.samples": True}
SNR = model.from_db(20 - 120 - RB_NOISE_DBM)
INR = SNR / 16
# At 15 dB, 10 RBs carry 0.6 * 3.6 MHz * 0.5 ms * log2(32.62) = 5430 bits a slot: a file takes 9.99 slots.
FILE_BYTES = 6780


def ftp(files_per_s, file_size_bytes=FILE_BYTES, **keys):
    return {
        "traffic": {"model": "ftp", "files_per_s": files_per_s, "file_size_bytes": file_size_bytes, **keys}
    }


def partial(load):
    return {"traffic.model": "partial", "traffic.load": load}


@pytest.mark.parametrize("scheduler", ["equal_share", "round_robin"])
@pytest.mark.parametrize("load", [0.5, 0.75, 1])
def test_load_scales_the_mean_interference(scheduler, load, record_property):
    result = simulate(TWO_CELLS | partial(load) | {"scheduler.type": scheduler, "slots": 20_000})
    sinr = result["samples/sinr"][0, :, 0].astype(float)
    assert_allclose((sinr > 0).mean(axis=0), load, rtol=0, atol=0.015)
    assert_allclose(result["sector/rb_use"], load, rtol=0.005)

    interference = SNR / sinr[sinr > 0] - 1
    neighbour_on = (result["samples/sinr"][0, :, 1] > 0)[sinr > 0]
    assert_allclose(interference, INR * neighbour_on, rtol=0, atol=1e-3)
    record_property("error", abs(interference.mean() / INR - load))
    assert interference.mean() / INR == pytest.approx(load, abs=0.01)

    capacity = load * np.log2(1 + SNR / (1 + INR)) + (1 - load) * np.log2(1 + SNR)
    assert result["ue/throughput_mbps"][0, 0] == pytest.approx(0.6 * 3.6 * load * capacity, rel=0.01)


def test_partial_load_takes_whole_groups():
    result = simulate(TWO_CELLS | partial(0.4) | {"scheduler": {"type": "round_robin", "rbs_per_group": 2}})
    used = result["samples/sinr"] > 0
    assert_array_equal(used[..., 0::2], used[..., 1::2])
    assert_array_equal(used.sum(axis=-1), 4)


@pytest.mark.parametrize("scheduler", ["equal_share", "proportional_fair"])
def test_a_load_of_zero_sends_nothing(scheduler):
    result = simulate(TWO_CELLS | partial(0) | {"scheduler.type": scheduler, "drops": 2})
    for name in ("ue/effective_sinr_db", "sector/fairness", "summary/fairness", "summary/outage"):
        assert np.isnan(result[name]).all(), name
    for name in ("samples/sinr", "sector/rb_use", "ue/throughput_mbps"):
        assert_array_equal(result[name], 0, err_msg=name)


@pytest.mark.parametrize(("scheduler", "expected"), [("round_robin", SNR), ("equal_share", SNR / (1 + INR))])
def test_an_empty_neighbour_is_silent_under_a_scheduler(scheduler, expected):
    result = simulate(TWO_CELLS | ues_at([100]) | {"scheduler.type": scheduler})
    assert_allclose(result["samples/sinr"], expected, rtol=1e-3)


def test_a_neighbour_interferes_only_while_it_has_data():
    result = simulate(TWO_CELLS | ftp(30) | {"scheduler.type": "round_robin", "slots": 4000})
    own, other = result["samples/sinr"][0].transpose(1, 0, 2)
    assert 0.02 < (other > 0)[own > 0].mean() < 0.5
    assert_allclose(own[own > 0], SNR / (1 + INR * (other > 0)[own > 0]), rtol=1e-3)


@pytest.mark.parametrize("direction", ["downlink", "uplink"])
@pytest.mark.parametrize("link", ["shannon", "mcs"])
@pytest.mark.parametrize(
    "traffic",
    [{}, partial(0.3), ftp(20, 1000), ftp(500, 3000, queue_files=3)],
    ids=["full_buffer", "partial", "light_ftp", "overloaded_ftp"],
)
def test_offered_bits_are_delivered_queued_or_dropped(traffic, link, direction):
    config = SMALL_NETWORK | traffic | {"link.model": link, "direction": direction, "ue.speed_kmh": 30}
    result = simulate(config | {"scheduler.type": "proportional_fair", "slots": 200})
    parts = [result[f"ue/{name}_bits"] for name in ("delivered", "queued", "dropped")]
    assert np.min(parts) >= 0
    assert parts[0].sum() > 0
    assert_array_equal(result["ue/offered_bits"], sum(parts))
    assert_allclose(result["ue/throughput_mbps"], parts[0] / (200 * SLOT_S) / 1e6, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("files_per_s", [20, 400, 1000])
def test_files_arrive_as_a_poisson_process(files_per_s):
    config = cell([15] * 50, rbs=1) | ftp(files_per_s) | {"drops": 40, "slots": 200, "warmup_slots": 0}
    files = simulate(config)["ue/offered_bits"].ravel() / (8 * FILE_BYTES)
    expected = files_per_s * 200 * SLOT_S
    assert_array_equal(files, np.round(files))
    assert files.mean() == pytest.approx(expected, abs=4 * np.sqrt(expected / files.size))
    assert files.var() == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize("load", [0.1, 0.5])
@pytest.mark.slow
def test_file_delay_is_that_of_an_m_d_1_queue(load, record_property):
    """Files that arrive in batches at the start of a slot wait as long as in continuous time."""
    service_s = 10 * SLOT_S
    result = simulate(cell([15]) | ftp(load / service_s) | {"drops": 2, "slots": 100_000})
    expected_ms = 1e3 * service_s * (1 + load / (2 * (1 - load)))
    error = abs(result["summary/file_delay_ms"] / expected_ms - 1)
    record_property("error", error)
    assert error < 0.03
    assert_allclose(result["sector/rb_use"], result["ue/files"] * 10 / 100_000, rtol=0.01)
    assert_array_equal(result["ue/dropped_bits"], 0)


@pytest.mark.slow
def test_a_lone_file_sees_the_rate_of_the_link():
    """With room for one file, none waits, and Erlang's loss formula gives the share dropped."""
    result = simulate(cell([15]) | ftp(100, queue_files=1) | {"slots": 100_000})
    assert_allclose(result["ue/file_delay_ms"], 5, rtol=1e-3)
    assert_allclose(result["ue/perceived_throughput_mbps"], 8 * FILE_BYTES / 5e3, rtol=1e-3)
    idle_slots = 1 / np.expm1(100 * SLOT_S)
    accepted_per_s = 1 / ((10 + idle_slots) * SLOT_S)
    assert result["summary/dropped_share"] == pytest.approx(1 - accepted_per_s / 100, abs=0.02)


def test_overload_fills_the_queue_and_drops_the_rest():
    result = simulate(cell([15, 15]) | ftp(1000, queue_files=5) | {"slots": 10_000})
    assert not [name for name, values in result.items() if np.isnan(values).any()]
    assert_allclose(result["sector/rb_use"], 1, rtol=1e-3)
    assert_allclose(result["ue/throughput_mbps"], 5430 / SLOT_S / 2e6, rtol=0.01)
    assert (result["ue/queued_bits"] <= 5 * 8 * FILE_BYTES).all()
    assert (result["ue/queued_bits"] > 3 * 8 * FILE_BYTES).all()
    assert result["summary/dropped_share"] == pytest.approx(0.9, abs=0.01)


def test_blocks_that_exhaust_harq_return_to_the_queue():
    config = cell([-30]) | ftp(20, queue_files=16) | {"link.model": "mcs", "drops": 10, "slots": 400}
    result = simulate(config)
    assert result["ue/offered_bits"].sum() > 0
    assert_array_equal(result["ue/queued_bits"], result["ue/offered_bits"])
    assert_array_equal(result["ue/perceived_throughput_mbps"], 0)
    assert 50 < result["summary/file_delay_ms"] < 250


def test_the_ftp_summary_follows_from_the_ues():
    config = SMALL_NETWORK | ftp(30, 2000, queue_files=2) | {"scheduler.type": "round_robin", "drops": 4}
    result = simulate(config)
    files = result["ue/files"]
    assert files.min() == 0
    for name in ("perceived_throughput_mbps", "file_delay_ms"):
        assert_mean_over_drops(result, name, np.nansum(result[f"ue/{name}"] * files, 1) / files.sum(1))
    dropped, offered = (result[f"ue/{name}_bits"].sum(axis=1) for name in ("dropped", "offered"))
    assert_mean_over_drops(result, "dropped_share", dropped / offered)
    assert_mean_over_drops(result, "rb_use", result["sector/rb_use"].mean(axis=1, dtype=float))
