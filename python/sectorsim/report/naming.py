"""Axis labels from the names of config keys and metrics, which end in their units."""

import re

from .page import with_unit
from .result import capitalised

UNITS = {
    "_bps_hz": "bit/s/Hz",
    "_mbps": "Mbit/s",
    "_percent": "%",
    "_dbm": "dBm",
    "_dbi": "dBi",
    "_db": "dB",
    "_deg": "°",
    "_ghz": "GHz",
    "_mhz": "MHz",
    "_khz": "kHz",
    "_kmh": "km/h",
    "_ms": "ms",
    "_ns": "ns",
    "_m": "m",
    "_per_s": "1/s",
    "_bytes": "bytes",
    "_slots": "slots",
    "_wavelengths": "wavelengths",
}
RATIOS = {
    "rb_use": "share",
    "bler": "share",
    "outage": "share",
    "exceedance": "share",
    "dropped_share": "share",
    "fairness": "Jain's index",
}
WORDS = {word.lower(): word for word in ("SINR", "SIR", "RSRP", "RB", "BLER", "IoT", "MCS")} | {
    "inr": "I/N",
    "tx": "transmit",
}


def split_unit(name: str) -> tuple[str, str]:
    for suffix, unit in UNITS.items():
        if name.endswith(suffix):
            return name.removesuffix(suffix), unit
    return name, RATIOS.get(re.sub(r"^(uplink|receiver_\d+)_", "", name), "")


def key_label(key: str) -> str:
    return with_unit(key, split_unit(key)[1])


def metric_label(metric: str) -> str:
    """throughput_mbps_p5 is "Throughput, percentile 5 (Mbit/s)"."""
    statistic = ""
    if found := re.fullmatch(r"(.+)_(mean|p[\d.]+)", metric):
        metric = found[1]
        statistic = ", " + {"mean": "mean", "p50": "median"}.get(found[2], f"percentile {found[2][1:]}")
    stem, unit = split_unit(metric)
    words = " ".join(WORDS.get(word, word) for word in stem.split("_"))
    return with_unit(capitalised(words) + statistic, unit)
