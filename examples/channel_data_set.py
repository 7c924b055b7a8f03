"""Saves the serving links' channels of an urban macro network, each with its UE's position."""

import numpy as np
import sectorsim

SETTINGS = {
    "fading.profile": "clusters",
    "layout.rings": 1,
    "sector.panel": {"rows": 4, "columns": 4, "polarisations": 2},
    "ue.panel.polarisations": 2,
    "mimo.links_per_ue": 1,
    "drops": 1,
    "slots": 4,
}

channels, positions_m = [], []
for batch in sectorsim.channels(SETTINGS, batches=2):
    channels.append(batch["channel"][0, :, :, 0].swapaxes(0, 1))  # [ue, slot, rb, ue_port, sector_port]
    positions_m.append(np.stack([batch["ue/x_m"][0], batch["ue/y_m"][0]], axis=-1))
np.savez("channels.npz", channel=np.concatenate(channels), position_m=np.concatenate(positions_m))
print("Wrote channels.npz:", np.concatenate(channels).shape)
