"""Seeded random configs over every key, small enough to run in milliseconds.

Keys are drawn without regard to whether they apply. Those that would clash are made idle the one legal way:
by a --set that switches the file to another model.
"""

import random
import shutil
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, config_text, write_config

ANTENNAS = ["3gpp", "isotropic", "tr36814", "a.msi", "b.msi"]
NAMES = ["A", "B", "Süd 1", 'q"\\', "7"]
MODELS = ["uma", "umi", "rma", "inh", "free_space", "log_distance", "okumura_hata", "cost231_hata"]
PROFILES = ["none", "none", "flat", "tdl_a", "tdl_b", "tdl_c", "tdl_d", "tdl_e", "epa", "eva", "etu", "veh_a"]
SCHEDULERS = ["round_robin", "proportional_fair", "max_rate"]
FLAG = [False, True]
BOXES_M = [[-400, -300, 500, 400.1], [-900, -900, 900, 900]]
BOXES_DEG = [[10.19, 52.59, 10.21, 52.61], [10.198, 52.598, 10.3, 52.7]]

# A tuple is a range of real numbers, and a list holds the choices.
PLACE = {"x_m": (-300, 300), "y_m": (-300, 300)}
BEAM = {
    "height_m": (3, 40),
    "power_dbm": (20, 50),
    "antenna": ANTENNAS,
    "elements": [1, 4, 10],
    "electrical_tilt_deg": [0, 5, 12],
    "mechanical_tilt_deg": [0, 3, 7.1],
}
SECTOR = {
    **BEAM,
    "noise_figure_db": (0, 9),
    "feeder_loss_db": (0, 3),
    "selection_bias_db": (-6, 6),
    "p0_offset_db": (-6, 6),
    "pattern_rotation": ["clockwise", "anticlockwise"],
    "element_gain_dbi": (0, 9),
    "element_spacing_wavelengths": (0.5, 1),
    "horizontal_beamwidth_deg": (30, 120),
    "vertical_beamwidth_deg": (10, 90),
    "front_to_back_db": (10, 30),
    "side_lobe_db": (10, 30),
    "pattern_name": ["A"],
    "pattern_tilt_deg": [6],
    "pattern_gain_dbi": (0, 20),
    "tr36814_gain_dbi": (10, 20),
    "tr36814_horizontal_beamwidth_deg": (30, 120),
    "tr36814_vertical_beamwidth_deg": (5, 20),
    "tr36814_front_to_back_db": (10, 30),
    "tr36814_side_lobe_db": (10, 30),
}
LISTED = {**SECTOR, "name": NAMES, "azimuth_deg": (-360, 360), "reuse_group": [0, 1, 2]}
LISTED["state"] = ["on", "on", "off"]
INTERFERER = {
    **BEAM,
    "azimuth_deg": (0, 360),
    "duty_cycle": (0, 1),
    "band_start": (0, 0.3),
    "band_end": (0.7, 1),
}
# The keys that never clash.
FREE = {
    "seed": [0, 7, 2**31, 2**63 - 1],
    "carrier.bandwidth_mhz": [5, 10],
    "carrier.subcarrier_khz": [15, 30],
    **{f"sector.{key}": values for key, values in SECTOR.items()},
    "ue.indoor_fraction": [0, 1e-300, 0.3, 1],
    "ue.high_loss_fraction": (0, 1),
    "ue.floors": FLAG,
    "ue.min_distance_m": (0, 9),
    "ue.height_m": (1, 5),
    "ue.speed_kmh": (0, 300),
    "ue.noise_figure_db": (0, 12),
    "ue.max_power_dbm": (0, 30),
    "ue.acs_db": (0, 40),
    "propagation.los": ["random", "random", "always", "never"],
    "propagation.release": [14, 16, 19],
    "propagation.shadowing": FLAG,
    "propagation.office": ["open", "mixed"],
    "propagation.environment": ["medium_city", "large_city", "suburban", "open"],
    "propagation.building_height_m": (5, 50),
    "propagation.street_width_m": (5, 50),
    "propagation.exponent": (2, 4),
    "propagation.reference_distance_m": (1, 50),
    "propagation.reference_loss_db": (30, 60),
    "propagation.shadowing_sigma_db": (0, 12),
    "propagation.spatial_correlation": FLAG,
    "propagation.shadowing_correlation_m": (1, 200),
    "propagation.site_correlation": (0, 1),
    "fading.profile": PROFILES,
    "fading.delay_spread_ns": (0, 1000),
    "fading.rician": FLAG,
    "fading.k_factor_db": (-10, 15),
    "scheduler.averaging_slots": (1, 20),
    "scheduler.fairness_exponent": (0, 5),
    "link.efficiency": (0.1, 1),
    "link.min_sinr_db": (-20, 5),
    "link.max_sinr_db": (6, 40),
    "link.thresholds": ["lena", "aerial"],
    "link.bler_slope_db": (0.1, 5),
    "link.bler_target": (0.01, 0.9),
    "link.outer_loop_step_db": [0, 0, 1.5],
    "link.harq_transmissions": [1, 1, 2],
    "link.harq_delay_slots": [1, 2, 9],
    "link.overhead": (0, 0.5),
    "reuse.scheme": ["reuse_1", "reuse_3", "fractional", "soft", "soft"],
    "reuse.edge_geometry_db": (-3, 15),
    "reuse.centre_share": (0.2, 0.5),
    "reuse.centre_power_db": (-20, 0),
    "uplink.p0_dbm": (-110, -60),
    "uplink.alpha": (0, 1),
    "uplink.acs_db": (0, 50),
    "second_network.max_power_dbm": (0, 30),
    "second_network.p0_dbm": (-110, -60),
    "map.server_margin_db": (0, 20),
    "output.links": FLAG,
    "output.interference_matrix": FLAG,
    "output.samples": FLAG,
}
SCHEDULED = {
    "scheduler.rbs_per_group": [1, 2, 5],
    "scheduler.feedback_delay_slots": [0, 1, 7],
    "scheduler.feedback_period_slots": [1, 3],
    "output.histograms": FLAG,
}
CARS = {"ue.car_fraction": [0, 0.5, 1], "ue.car_speed_kmh": (0, 120)}
CLUSTERS = {
    **CARS,
    "sector.panel.columns": [2, 4],
    "sector.panel.column_spacing_wavelengths": (0.5, 2),
    "ue.panel.rows": [1, 2],
    "ue.panel.columns": [1, 2],
    "ue.panel.spacing_wavelengths": (0.3, 2),
    "ue.panel.azimuth_deg": (-360, 360),
    "ue.panel.tilt_deg": (-90, 90),
    "mimo.receiver": ["irc", "mrc"],
    "mimo.estimation": ["realistic", "ideal"],
    "mimo.max_layers": [1, 3, 16],
    "mimo.max_layers_per_ue": [1, 2, 4],
    "mimo.max_ues": [1, 2, 16],
    "mimo.rbs_per_subband": [1, 2, 5],
    "mimo.links_per_ue": [0, 1, 2],
    "mimo.beam_oversampling": [1, 2],
    "mimo.covariance_samples": [16, 100],
    "mimo.estimation_gain_db": (0, 30),
    "mimo.sounding_gain_db": (0, 30),
    "output.channels": FLAG,
}
# These are drawn more often, as the codebooks need two polarisations.
PORTS = {
    "sector.panel.polarisations": [1, 2, 2, 2],
    "sector.panel.port_rows": [1, 1, 2],
    "ue.panel.polarisations": [1, 2, 2, 2],
    "mimo.precoding": ["reciprocity", "type1", "type2", "beams", "none"],
}
SUBARRAYS = {"sector.panel.rows": [2, 4], "sector.panel.port_columns": [1]}
TRAFFIC = {
    "full_buffer": {},
    "partial": {"traffic.load": (0, 1)},
    "ftp": {
        "traffic.file_size_bytes": [100, 9000],
        "traffic.files_per_s": (200, 1000),
        "traffic.queue_files": [1, 3],
    },
}
TDD = {
    "tdd.pattern": ["DSU", "u", "DDSUU", "D"],
    "tdd.special_symbols": [[6, 4, 4], [10, 4, 0]],
    "tdd.mast_paths": ["model", "free_space"],
    "tdd.site_coupling_loss_db": (30, 90),
    "uplink.scheduler.type": SCHEDULERS,
    "uplink.scheduler.feedback_period_slots": [1, 4],
    "uplink.link.model": ["mcs", "shannon"],
    "uplink.link.efficiency": (0.1, 1),
    "uplink.link.harq_delay_slots": [1, 7],
    "uplink.traffic.model": list(TRAFFIC),
}
SECOND_TDD = {
    "second_network.tdd_pattern": ["UD", "DSUU"],
    "second_network.tdd_offset_slots": [1, 7],
    "second_network.ue_aclr_db": (0, 30),
}
LEAKAGE = {
    "second_network.leakage": ["stepped", "stepped", "same_rb"],
    "second_network.far_leakage_db": (0, 20),
}
CLUTTER = {"clutter": ["p2108", "p2108_0"], "clutter_percent": (1, 99)}
RECEIVER = {
    "name": NAMES,
    "height_m": (1, 50),
    "antenna": ["isotropic", "s465", "f699", "b.msi"],
    "azimuth_deg": (-360, 360),
    "elevation_deg": (-20, 90),
    "diameter_m": (2, 9),
    "gain_dbi": (55, 60),
    "frequency_ghz": [3.5, 3.501],
    "bandwidth_mhz": (0.1, 40),
    "acir_db": (0, 50),
    "noise_temperature_k": (50, 500),
    "loss_db": (0, 5),
    "path": ["free_space", "model"],
    "protection_inr_db": (-20, 60),
}
SNAPSHOTS = {
    "snapshots.beams": [1, 3],
    "snapshots.load": (0, 1),
    "snapshots.subarray_rows": [1, 2],
    "snapshots.azimuth_range_deg": [[-30, 20]],
    "snapshots.tilt_range_deg": [[0, 5]],
    "sector.panel.columns": [2, 8],
}
HEIGHT_UNITS = ["m", "ft", "us_ft"]
TERRAIN = {
    "terrain.step_m": (20, 200),
    "terrain.pixel_m": (20, 100),
    "terrain.height_unit": HEIGHT_UNITS,
    "terrain.missing_m": (0, 50),
}
CLASS = {"height_m": (0, 30), "loss_db": (-5, 20), "zone": ["inland", "coastal", "sea"]}
# What a --set may switch to, and so leave keys of the file idle.
SWITCHES = {
    "layout.type": ["hex", "indoor"],
    "layout.file": ["sectors.csv"],
    "layout.area_m": BOXES_M,
    "layout.carrier_mhz": [1815],
    "ue.file": ["ues.csv"],
    "ue.area_m": BOXES_M,
    "slots": [0],
    "direction": ["downlink", "uplink"],
    "scheduler.type": ["equal_share"],
    "traffic.model": list(TRAFFIC),
    "second_network.layout": ["none", "co_sited"],
    "second_network.acir_db": (0, 40),
    "propagation.model": MODELS,
    "fading.profile": ["none", "tdl_c"],
    "sector.antenna": ANTENNAS,
    "sector[0].antenna": ANTENNAS,
    "map.area_m": BOXES_M,
    "map.pixel_m": (150, 400),
}
FILE_SWITCHES = ("layout.area_m", "layout.carrier_mhz")
CELLS = {
    "name": ["A", "B", ""],
    "azimuth_deg": [0, 120],
    "height_m": [25, 30, ""],
    "power_dbm": [43, ""],
    "feeder_loss_db": [2, ""],
    "electrical_tilt_deg": [5, 12, ""],
    "mechanical_tilt_deg": [0, 3, ""],
    "antenna": [*ANTENNAS, "isotropic", "a", ""],
}
POSITION = {"x_m": ["m"], "y_m": ["m"], "latitude": ["deg"], "longitude": ["deg"]}
UNITS = {
    **POSITION,
    **{key: ["deg"] for key in ("azimuth_deg", "electrical_tilt_deg", "mechanical_tilt_deg")},
    "height_m": ["m", "ft"],
    "power_dbm": ["dBm", "W"],
    "feeder_loss_db": ["dB"],
    "frequency_mhz": ["MHz"],
}


@dataclass
class Case:
    config: dict
    overrides: dict

    def write(self, folder: Path) -> list[object]:
        """The config and options for a command that is run in `folder`."""
        words: list[object] = [write_config(folder, self.config)]
        for key, value in self.overrides.items():
            words += ["--set", f"{key}={config_text({'v': value}).removeprefix('v = ')[:-2]}"]
        return words


class Dice(random.Random):
    def chance(self, probability):
        return self.random() < probability

    def value(self, values):
        if isinstance(values, list):
            return self.choice(values)
        return min(max(round(self.uniform(*values), self.choice([0, 1, 17])), values[0]), values[1])

    def some(self, table, probability=0.4):
        return {key: self.value(values) for key, values in table.items() if self.chance(probability)}

    def items(self, required, optional, most=3):
        count, probability = self.randint(1, most), self.choice([0.15, 0.5])
        return [self.some(required, 1) | self.some(optional, probability) for _ in range(count)]


def write_list(dice, path, cells, geographic):
    """Rows often share a position, so that some repeat each other. Returns the headers."""
    headers = [header for header in cells if dice.chance(0.4)]
    frames = [["x_m", "y_m"], ["latitude", "longitude"]][: 1 + geographic][dice.chance(0.7) * geographic :]
    lines = [",".join([header for frame in frames for header in frame] + headers)]
    for _ in range(dice.randint(1, 5)):
        east, north = dice.choice([(0, 0), (0, 0), (0, 0), (250, 40), (-450, 200)])
        position = {"x_m": [east, north], "latitude": [52.6 + north / 1e5, 10.2 + east / 1e5]}
        row = [value for frame in frames for value in position[frame[0]]]
        lines.append(",".join(map(str, row + [dice.choice(cells[header]) for header in headers])))
    path.write_text("\n".join(lines) + "\n")
    return lines[0].split(",")


def draw_columns(dice, group, headers):
    columns = dice.some(
        {header: [header] if header in POSITION else [header, "none"] for header in headers}, 0.15
    )
    units = dice.some(
        {key: UNITS[key] for key in headers if key in UNITS and columns.get(key) != "none"}, 0.15
    )
    config = {f"{group}.columns": columns, f"{group}.units": units}
    return {key: value for key, value in config.items() if value}


def draw_layout(dice, folder, kind, geographic):
    carriers = dice.choice(
        [{}, {"earfcn": [1300]}, {"frequency_mhz": [1815]}, {"earfcn": [1300, 1300, 6300]}]
    )
    headers = write_list(dice, folder / "sectors.csv", CELLS | carriers, geographic)
    config = {"layout.type": kind}
    if kind == "hex":
        config |= {"layout.rings": dice.choice([0, 0, 1])} | dice.some({"layout.wrap_around": FLAG})
    if kind in ("hex", "indoor"):
        config |= dice.some(
            {"layout.site_distance_m": (80, 600), "layout.sectors_per_site": [1, 1, 3, 6]}, 0.6
        )
    if kind == "list":
        config["layout.sectors"] = dice.items(PLACE, LISTED | {"antenna": ANTENNAS})
    if kind == "file":
        config |= {"layout.file": "sectors.csv"} | draw_columns(dice, "layout", headers)
        config |= dice.some({"layout.area_deg": BOXES_DEG} if geographic else {"layout.area_m": BOXES_M})
        config |= dice.some({"layout.encoding": ["UTF-8"]})
    if kind in ("list", "file") and dice.chance(0.3):
        config |= {"layout.group_sites": "distance"} | dice.some({"layout.site_radius_m": (1, 400)})
    if dice.chance(0.2):
        config |= {"carrier.technology": dice.choice(["nr", "lte"]), "carrier.subcarrier_khz": 15}
    if kind == "file" and carriers.keys() & set(headers):
        config |= dice.some(dice.choice([{"layout.earfcn": [1300]}, {"layout.carrier_mhz": [1815]}]), 0.7)
        config |= dice.some({"carrier.frequency_ghz": [1.81, 1.815]})
    else:
        config |= dice.some({"carrier.frequency_ghz": (0.5, 30)})
    if dice.chance(0.5):
        names = [sector["name"] for sector in config.get("layout.sectors", []) if "name" in sector]
        target = {"name": names} if names and dice.chance(0.5) else {"index": [0]}
        optional = {key: values for key, values in (LISTED | PLACE).items() if key != "name"}
        config["layout.overrides"] = dice.items(
            target | dice.choice([{}, {"antenna": ANTENNAS}]), optional, 2
        )
    return config


def draw_area(dice, group, geographic):
    in_degrees = geographic and dice.chance(0.6)
    return dice.some({f"{group}.area_deg": BOXES_DEG} if in_degrees else {f"{group}.area_m": BOXES_M})


def draw_ues(dice, folder, kind, geographic, second):
    headers = write_list(dice, folder / "ues.csv", {"height_m": [2, 9, ""]}, geographic and dice.chance(0.5))
    source = dice.choice(["dropped", "dropped", "positions", "file"])
    config = {
        "dropped": {"ue.per_sector": dice.choice([1, 3])},
        "positions": {"ue.positions": dice.items(PLACE, {"height_m": [1.5, 4]}, 6)},
        "file": {"ue.file": "ues.csv"} | draw_columns(dice, "ue", headers),
    }[source]
    if kind in ("list", "file") and (source == "dropped" or second):
        config |= draw_area(dice, "ue", geographic)
    return config


def draw_loop(dice):
    uplink, scheduled = dice.chance(0.3), dice.chance(0.6)
    config = {"direction": "uplink"} if uplink else {}
    if scheduled:
        config["scheduler.type"] = dice.choice(SCHEDULERS)
    closed = uplink or scheduled
    traffic = dice.choice(list(TRAFFIC)[: 2 + closed])
    config |= {"traffic.model": traffic} | dice.some(TRAFFIC[traffic], 0.8)
    if closed:
        config |= dice.some(SCHEDULED) | dice.some({"link.model": ["mcs", "mcs", "shannon"]}, 0.6)
    config |= dice.some({"link.mcs_table": [1, 2]})
    count = 30 - config.get("link.mcs_table", 1)
    return config | dice.some({"link.sinr_thresholds_db": [[index / 1.1 - 7 for index in range(count)]]})


def with_clusters(dice, config):
    """Replaces the keys that the cluster channel would mostly refuse."""
    config = {
        key: value
        for key, value in config.items()
        if key not in ("scheduler.rbs_per_group", "sector.elements")
    }
    config |= {"fading.profile": "clusters", "propagation.model": dice.choice(MODELS[:4])}
    config |= {"scheduler.type": dice.choice(SCHEDULERS), "carrier.resource_blocks": dice.choice([6, 7])}
    return config | dice.some(CLUSTERS) | dice.some(PORTS, 0.9) | dice.some(SUBARRAYS, dice.choice([0, 0.9]))


def draw_aggressors(dice, folder, kind, geographic, second):
    config = {}
    if dice.chance(0.3):
        channel = dice.choice([{}, {"channel": ["adjacent"], "aclr_db": (0, 50)}, {"channel": ["adjacent"]}])
        config["interferers"] = dice.items(PLACE | channel, INTERFERER, 2)
    if second:
        group = {"layout": dice.choice(["co_sited", "shifted"]), "ues_per_sector": dice.choice([1, 2])}
        if group["layout"] == "shifted" and (kind != "hex" or dice.chance(0.5)):
            group["shift_m"] = [dice.value((-99, 99)), 50]
        group |= dice.some(
            {"power_dbm": (20, 50), "load": (0, 1), dice.choice(["aclr_db", "acir_db"]): (0, 40)}
        )
        if dice.chance(0.4):
            cells = {"antenna": [*ANTENNAS, ""], "power_dbm": [30, 43, ""], "electrical_tilt_deg": [2, 7, ""]}
            headers = write_list(dice, folder / "second.csv", cells, geographic)
            group |= {"layout": None, "file": "second.csv"}
            config |= draw_columns(dice, "second_network", headers)
        config |= {f"second_network.{key}": value for key, value in group.items()}
    return config


def with_sharing(dice, config):
    """TDD, receivers or snapshots, without the keys that they would mostly refuse."""
    second = "second_network.layout" in config
    config = (
        config | dice.some({"propagation.min_coupling_loss_db": (60, 120)}) | dice.some(LEAKAGE, 0.7 * second)
    )
    if dice.chance(0.6):
        config |= {"direction": "tdd", "output.channels": False, "scheduler.feedback_delay_slots": 2}
        config |= dice.some(TDD) | dice.some(SECOND_TDD, 0.6 * second)
    if dice.chance(0.6):
        config["receivers"] = dice.items(PLACE | dice.choice([{}, CLUTTER]), RECEIVER, 2)
        if not second and "interferers" not in config and dice.chance(0.6):
            config = {key: value for key, value in config.items() if not key.startswith("uplink.")}
            config |= {"snapshots.count": 9} | dice.some(SNAPSHOTS)
    return config


def draw_rasters(dice, folder, config, geographic):
    """One grid in degrees, 6 km across, serves as heights, as classes and as people."""
    rows = [" ".join(str(dice.choice([3, 20, 45])) for _ in range(30)) for _ in range(30)]
    header = ["ncols 30", "nrows 30", "xllcorner 10.155", "yllcorner 52.555", "cellsize 0.003"]
    (folder / "grid.asc").write_text("\n".join(header + rows) + "\n")
    (folder / "grid.prj").write_text("Projection GEOGRAPHIC\nDatum WGS84\nUnits DD\nParameters\n")
    drawn = {"propagation.model": "p1812", "terrain.file": dice.choice(["grid.asc", "*.asc"])}
    drawn |= dice.some(TERRAIN) | ({} if geographic else {"layout.origin_deg": [52.6, 10.2]})
    classes = [{"value": value} | dice.some(CLASS, 0.6) for value in (45, 3, 20)]
    clutter = dice.choice([{"terrain.classes": classes}, dice.some({"terrain.clutter_unit": HEIGHT_UNITS})])
    if dice.chance(0.7):
        drawn |= {"terrain.clutter_file": "grid.asc"} | clutter
    if "ue.per_sector" in config and dice.chance(0.7):
        drawn |= {"ue.density_file": "grid.asc"} | dice.some({"ue.density_pixel_m": (10, 40)})
    return {key: value for key, value in config.items() if key != "layout.wrap_around"} | drawn


def random_case(
    seed: int, folder: Path, clusters: bool = False, rasters: bool = False, sharing: bool = False
) -> Case:
    """Writes the lists and antennas into `folder`. Most cases are legal, and the program refuses the rest."""
    dice = Dice(seed)
    shutil.copy(ROOT / "configs" / "town" / "panel_65deg_t6.msi", folder / "a.msi")
    # Vendors' patterns are symmetric, which would hide the sense of rotation.
    cuts = "HORIZONTAL 3\n0 0\n60 3\n300 20\nVERTICAL 3\n0 0\n30 9\n330 20\n"
    (folder / "b.msi").write_text("GAIN 15 dBi\n" + cuts)
    kind = dice.choice(["hex", "indoor", "list", "list", "file", "file"])
    geographic, second = kind == "file" and dice.chance(0.5), dice.chance(0.3)
    pixels = dice.choice([["width_pixels"], ["height_pixels"], ["width_pixels", "height_pixels"], []])
    config = {
        "drops": dice.choice([1, 2]),
        "slots": dice.choice([3, 12]),
        "warmup_slots": dice.choice([0, 4]),
        **dice.some({"carrier.resource_blocks": [6, 7], "propagation.model": MODELS}, 0.8),
        **dice.some(FREE, dice.choice([0.2, 0.6])),
        **draw_layout(dice, folder, kind, geographic),
        **draw_ues(dice, folder, kind, geographic, second),
        **draw_loop(dice),
        **draw_aggressors(dice, folder, kind, geographic, second),
        **draw_area(dice, "map", geographic),
        **({f"map.{key}": dice.choice([3, 5]) for key in pixels} or {"map.pixel_m": dice.value((150, 400))}),
    }
    config = with_clusters(dice, config) if clusters else config | dice.some(CARS, 0.1)
    config = draw_rasters(dice, folder, config, geographic) if rasters else config
    config = with_sharing(dice, config) if sharing else config
    overrides = dice.some(SWITCHES, dice.choice([0, 0.1, 0.2]))
    if overrides.pop("layout.file", None):
        overrides |= {"layout.type": "file", "layout.file": "sectors.csv"}
    if overrides.get("layout.type", kind) != "file":
        overrides = {key: value for key, value in overrides.items() if key not in FILE_SWITCHES}
    # The order of a file's keys must not matter.
    return Case(dict(dice.sample(list(config.items()), len(config))), overrides)
