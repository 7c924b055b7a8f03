"""The generator of channels, against the stored channels that tests/test_cluster_channel.py checks."""

import runpy

import numpy as np
import pytest
import sectorsim
from harness import ROOT, simulate
from stepping import CHANNELS, channels_digest

pytestmark = pytest.mark.slow  # Python cannot load a library that is built with the sanitizers
ALL_LINKS = CHANNELS["all_links"]


@pytest.mark.parametrize("direction", ["downlink", "uplink"])
def test_batches_are_the_stored_channels_of_a_run_with_a_subband_for_each_rb(direction):
    settings = ALL_LINKS | {"direction": direction, "warmup_slots": 1}
    stored = simulate(settings | {"drops": 5, "output.channels": True, "mimo.rbs_per_subband": 1})
    batches = list(sectorsim.channels(settings, batches=2, first_drop=1))
    for name, path in (
        ("channel", "samples/channel"),
        ("ue/x_m",) * 2,
        ("ue/asd_deg",) * 2,
        ("ue/indoor",) * 2,
    ):
        assert np.array_equal(np.concatenate([batch[name] for batch in batches]), stored[path][1:])
    assert batches[0]["channel"].dtype == np.complex64
    assert (batches[0]["link_sector"] == np.arange(7)).all()


def test_fewer_links_are_the_serving_one_and_then_the_strongest():
    (whole,) = sectorsim.channels(ALL_LINKS | {"output.links": True})
    (part,) = sectorsim.channels(ALL_LINKS | {"mimo.links_per_ue": 3})
    assert np.array_equal(part["link_sector"], np.argsort(whole["link/coupling_loss_db"])[..., :3])
    assert np.array_equal(part["link_sector"][..., 0], whole["ue/serving_sector"])
    chosen = part["link_sector"][:, None, :, :, None, None, None]
    assert np.array_equal(part["channel"], np.take_along_axis(whole["channel"], chosen, 3))


def test_the_mean_power_of_a_port_is_the_links_coupling_gain():
    settings = ALL_LINKS | {
        "output.links": True,
        "slots": 16,
        "ue.speed_kmh": 500,
        "carrier.resource_blocks": 24,
    }
    (batch,) = sectorsim.channels(settings)
    gain = np.mean(np.abs(batch["channel"][..., 0].astype(complex)) ** 2, axis=(1, 4, 5))
    assert np.mean(gain * 10 ** (batch["link/coupling_loss_db"] / 10)) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("name", CHANNELS)
def test_both_cpu_backends_give_the_same_bits(name):
    assert channels_digest(CHANNELS[name], backend="reference") == channels_digest(
        CHANNELS[name], backend="cpu"
    )


@pytest.mark.parametrize(
    ("settings", "options", "reason"),
    [
        ({"fading.profile": "tdl_a"}, {}, 'must be "clusters"'),
        ({"fading.profile": "clusters", "slots": 0}, {}, "must be 1 or more"),
        ({"fading.profile": "clusters", "second_network.layout": "cosited"}, {}, "second_network"),
        ({}, {"arrays": "jax"}, "arrays is 'jax'"),
        ({}, {"batches": -1}, "batches is -1"),
    ],
)
def test_bad_input_is_refused_before_the_first_batch_is_asked_for(settings, options, reason):
    with pytest.raises(sectorsim.InputError, match=reason):
        sectorsim.channels(settings, **options)


def test_a_batch_beyond_the_hosts_memory_is_refused():
    with pytest.raises((sectorsim.SimulationError, MemoryError)):
        next(sectorsim.channels(ALL_LINKS | {"slots": 10**8}))


@pytest.mark.usefixtures("in_empty_folder")
def test_the_example_saves_a_data_set():
    runpy.run_path(ROOT / "examples/channel_data_set.py")
    with np.load("channels.npz") as saved:
        assert (
            saved["channel"].shape == (420, 4, 51, 2, 8)
            and np.abs(saved["channel"]).max(axis=(1, 2, 3, 4)).all()
        )
        assert len(np.unique(saved["position_m"], axis=0)) == 420
