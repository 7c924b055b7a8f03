"""Where a result may differ from that of a release up to 0.2.0. docs/upgrading.md gives the reasons."""

import numpy as np

# What stood for no data.
PLACEHOLDERS = {
    "sector/fairness": 1,
    "sector/bler": 0,
    "ue/effective_sinr_db": -110,
    "ue/baseline_effective_sinr_db": -110,
    "ue/tx_power_dbm": -200,
    "ue/outage": 0,
    "ue/bler": 0,
    "ue/mean_mcs": 0,
    "ue/perceived_throughput_mbps": 0,
    "ue/file_delay_ms": 0,
}
FTP_OUTAGE = ("ue/outage", "summary/outage", "summary/outage_ci95")
EDGE_INTERVALS = ("summary/edge_spectral_efficiency_bps_hz_ci95", "summary/edge_throughput_loss_percent_ci95")


def with_placeholders(datasets):
    return datasets | {
        name: np.where(np.isnan(datasets[name]), np.float32(placeholder), datasets[name])
        for name, placeholder in PLACEHOLDERS.items()
        if name in datasets
    }


def not_finite(datasets):
    """The names of the datasets with such values, apart from intervals and what may lack data."""
    return [
        name
        for name, values in with_placeholders(datasets).items()
        if not name.endswith("_ci95") and not np.isfinite(values).all()
    ]


def has_few_values_beyond(datasets, quantity, percent):
    sections = min(len(datasets["ue/drop"]), 20)
    return (
        datasets[f"summary/{quantity}_histogram"].sum() * np.minimum(percent, 100 - percent) < 500 * sections
    )


def as_released(actual, released):
    """`actual`, with the released values in the places of the corrections alone."""
    actual = with_placeholders(actual)
    for name in released.keys() & actual.keys():
        if name in FTP_OUTAGE and "ue/files" in actual:
            corrected = True
        elif name.endswith("_percentiles_ci95"):
            quantity = name.removeprefix("summary/").removesuffix("_percentiles_ci95")
            corrected = has_few_values_beyond(actual, quantity, np.arange(1, 100))
            corrected |= actual[name] > released[name]  # widened where the density jumps
        elif name in EDGE_INTERVALS:
            corrected = has_few_values_beyond(actual, "throughput_mbps", 5)
            corrected |= not actual[name] <= released[name]
        elif name.startswith("summary/") and released[name].dtype == float:
            corrected = np.isnan(actual[name]) & np.isin(released[name], (0, np.inf))
        else:
            continue
        actual[name] = np.where(corrected, released[name], actual[name])
    return actual
