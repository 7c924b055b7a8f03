"""Large jobs: counters that must not wrap, work cut into batches, and memory that must not grow."""

import subprocess
import sys

import numpy as np
import numpy_model as model
import pytest
from fading_theory import rayleigh_outage
from harness import BINARY, simulate, write_config
from numpy.testing import assert_allclose, assert_array_equal
from scenes import LARGE_SCALE, fading_power, listed, lone_sector, sector, ues_at
from scipy import integrate

SMALL_LIMIT = "--memory-limit", "8M"

# A child inherits its parent's peak, so the program is started from a fresh, small interpreter.
PRINT_PEAK_KB = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def peak_memory_mb(directory, config, *options):
    output = directory / "out.h5"
    command = [BINARY, "run", write_config(directory, config), "-o", output, "--quiet", *options]
    peak_kb = subprocess.check_output([sys.executable, "-S", "-c", PRINT_PEAK_KB, *command])
    output.unlink()
    return int(peak_kb) / 1024


def test_more_than_65535_ues_in_one_sector():
    config = LARGE_SCALE | lone_sector(ues=70_001) | {"carrier.resource_blocks": 3}
    result = simulate(config)
    assert np.unique(result["ue/x_m"] + 1j * result["ue/y_m"]).size == 70_001
    power = fading_power(result)[0, 0, :, 0]
    assert abs(np.corrcoef(power[65_536:], power[:-65_536])[0, 1]) < 0.07

    expected = model.budget(config, result)
    assert_allclose(result["ue/geometry_db"], expected.received_dbm[..., 0] - expected.noise_dbm, atol=0.01)
    sinr = result["samples/sinr"][0, 0].astype(float)
    bits = np.where(sinr < 0.1, 0, np.log2(1 + np.minimum(sinr, 1000))).sum(axis=-1)
    assert_allclose(result["ue/throughput_mbps"][0], 0.6 * 0.36 * bits / 70_001, rtol=1e-4)


@pytest.mark.slow
def test_more_than_2_to_the_32_samples_give_the_ergodic_capacity():
    distances_m = np.append(300, np.linspace(900, 2000, 15))
    ues, slots, rbs = 16, 66_000, 273
    assert distances_m.size * ues * slots * rbs > 2**32
    config = listed(*(sector(x_m, antenna="isotropic", height_m=10) for x_m in distances_m))
    config |= ues_at(np.zeros(ues), 0, 10) | {"drops": 1, "slots": slots, "ue.speed_kmh": 120}
    config |= {"carrier.bandwidth_mhz": 100, "carrier.resource_blocks": rbs, "fading.profile": "eva"}
    config |= {"propagation.model": "log_distance", "propagation.shadowing": False}
    result = simulate(config)

    signal, *interferers = model.from_db(46 - model.free_space_db(1, 3.5) - 35 * np.log10(distances_m))
    noise = model.from_db(model.noise_dbm(config))

    def survival(sinr):
        return 1 - rayleigh_outage(sinr, signal, interferers, noise)

    def bits_between(low, high):
        return integrate.quad(lambda bits: survival(2**bits - 1), np.log2(1 + low), np.log2(1 + high))[0]

    effective_db = model.to_db(2 ** bits_between(0, 1e6) - 1)
    limited_bits = survival(0.1) * np.log2(1.1) + bits_between(0.1, 1000)
    assert_allclose(result["ue/effective_sinr_db"], effective_db, rtol=0, atol=0.15)
    total_mbps = 0.6 * model.bandwidth_hz(config) * limited_bits / 1e6
    assert result["ue/throughput_mbps"].sum() == pytest.approx(total_mbps, rel=0.01)


@pytest.mark.slow
def test_a_small_memory_limit_gives_the_same_bits():
    config = {"layout.rings": 1, "drops": 3, "slots": 210, "output.links": True, "output.samples": True}
    config |= {"fading.profile": "epa"}
    whole, cut = simulate(config), simulate(config, *SMALL_LIMIT)
    assert whole["samples/sinr"][0].nbytes > 8 * 2**20
    assert whole.keys() == cut.keys()
    for name, values in whole.items():
        assert values.tobytes() == cut[name].tobytes(), name


@pytest.mark.parametrize("propagation", ["log_distance", "free_space"])
def test_fading_is_continuous_across_batches_and_the_end_of_its_table(propagation):
    """The samples are three times the memory limit, and the UEs travel 650 wavelengths."""
    config = lone_sector(ues=64) | {"slots": 100_000, "ue.speed_kmh": 4, "carrier.resource_blocks": 1}
    config |= {"propagation.model": propagation, "propagation.exponent": None}
    amplitude = np.sqrt(fading_power(simulate(config, *SMALL_LIMIT))[0, :, :, 0])
    assert_array_equal(amplitude.std(axis=0) > 0.15, True)
    # A slot is 0.0065 wavelengths, over which a Jakes amplitude moves by 0.02 rms. A jump is about 0.65.
    assert np.abs(np.diff(amplitude, axis=0)).max() < 0.15


@pytest.mark.slow
@pytest.mark.parametrize(
    ("config", "key", "count"),
    [
        ({"layout.rings": 0, "drops": 1}, "slots", 5_000),
        ({"layout.rings": 0, "drops": 1, "output.samples": True}, "slots", 2_000),
        ({"slots": 0, "output.links": True}, "drops", 20),
    ],
    ids=["slots", "slots_with_samples", "drops_with_links"],
)
def test_memory_stays_flat_when_a_job_grows_tenfold(config, key, count, tmp_path):
    short_mb = peak_memory_mb(tmp_path, config | {key: count}, *SMALL_LIMIT)
    long_mb = peak_memory_mb(tmp_path, config | {key: 10 * count}, *SMALL_LIMIT)
    assert long_mb < short_mb + 5
