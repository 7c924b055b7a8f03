"""A proportional-fair scheduler in NumPy, in place of the built-in one."""

import numpy as np
import sectorsim

SETTINGS = {"layout.rings": 1, "carrier.resource_blocks": 12, "drops": 2, "slots": 200}


def proportional_fair(simulation):
    serves = np.asarray(simulation["ue/serving_sector"])[:, None] == np.c_[: simulation.sectors]
    average = np.zeros((simulation.drops, simulation.ues))
    while not simulation.done:
        sinr = np.asarray(simulation.reported_sinr)  # [drop, ue, rb]
        rate = np.where(sinr < 0.1, 0, np.log2(1 + np.minimum(sinr, 1000)))  # from -10 dB to 30 dB
        candidates = serves & np.asarray(simulation.schedulable)[:, None]  # [drop, sector, ue]
        metric = np.where(candidates[..., None], (rate / (average[..., None] + 1e-6))[:, None], -1)
        owners = np.where(candidates.any(axis=2)[..., None], metric.argmax(axis=2), -1)  # [drop, sector, rb]
        reserved = np.asarray(simulation.reserved)  # HARQ's RBs, and those that are off
        owners = np.where(reserved == -1, owners, np.maximum(reserved, -1))
        simulation.step(owners=owners)
        granted = (owners[:, :, None] == np.c_[: simulation.ues]).any(axis=1)
        average += ((rate * granted).sum(axis=2) - average) / 100
    return simulation.result()


if __name__ == "__main__":
    own = proportional_fair(sectorsim.Simulation(SETTINGS))
    built_in = sectorsim.run(SETTINGS, {"scheduler.type": "proportional_fair"})
    for name, result in (("NumPy", own), ("built-in", built_in)):
        print(f"{name}: {float(result['ue/throughput_mbps'].mean()):.3f} Mbit/s a UE")
