"""What the multi-antenna loop's tests share: pieces of a config dict, and views of the stored samples."""

from scenes import listed, sector

SECTOR_RB_NOISE_MW = 10 ** (-17.4 + 0.5) * 360e3  # with a noise figure of 5 dB


def panels(rows, columns, polarisations, ue_columns=1, ue_polarisations=1):
    """Each element is a port."""
    return {
        "sector.panel": {"rows": rows, "columns": columns, "polarisations": polarisations, "port_rows": rows},
        "ue.panel": {"columns": ue_columns, "polarisations": ue_polarisations},
    }


LOOP = {"drops": 1, "slots": 6, "warmup_slots": 0, "carrier.resource_blocks": 6, "fading.profile": "clusters"}
SITE = LOOP | panels(1, 4, 2, 1, 2) | {"layout.rings": 0, "layout.site_distance_m": 200, "ue.per_sector": 4}
CELL = LOOP | listed(sector()) | {"ue.area_m": [40, -100, 200, 100], "ue.indoor_fraction": 0}
STORED = {"output.channels": True}
# Enough work for several pieces, with --checkpoint-seconds 0.
LONG_JOB = SITE | {"drops": 8, "warmup_slots": 2, "link.model": "mcs", "traffic.model": "ftp"}
LONG_JOB |= {"traffic.files_per_s": 200, "slots": 12, "carrier.resource_blocks": 24, "output.samples": True}
# Reports, precoders and receivers all work from the samples that are stored, of the same slot.
KNOWN = STORED | {
    "mimo.estimation": "ideal",
    "mimo.rbs_per_subband": 1,
    "scheduler.feedback_delay_slots": 0,
    "scheduler.feedback_period_slots": 1,
}


def samples(result, drop=0):
    """Channels, precoders, the layers' UEs and their SINRs, each by slot."""
    precoder = "precoder" if "samples/precoder" in result else "ue_precoder"
    return [result[f"samples/{name}"][drop] for name in ("channel", precoder, "layer_ue", "layer_sinr")]


def layer_power(precoder):
    return (abs(precoder.astype(complex)) ** 2).sum(axis=-2)


def ue_rb_noise_mw(noise_figure_db=9):
    return 10 ** ((-174 + noise_figure_db) / 10) * 360e3
