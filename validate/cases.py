"""The matrix of scenarios on which every backend must give the reference's bits."""

import itertools
from dataclasses import dataclass

from program import ROOT

PROFILES = [
    "none",
    "flat",
    "tdl_a",
    "tdl_b",
    "tdl_c",
    "tdl_d",
    "tdl_e",
    "epa",
    "eva",
    "etu",
    "ped_a",
    "ped_b",
    "veh_a",
    "veh_b",
]
# Around every width at which a kernel changes its tiles.
RB_COUNTS = (1, 2, 3, 5, 24, 25, 26, 27, 32, 33, 40, 41, 51, 52, 53, 56, 57, 72, 73, 106, 273, 275)
SMALL = (
    "drops=2 slots=5 layout.rings=1 ue.per_sector=2 ue.speed_kmh=120 output.samples=true output.links=true"
)


@dataclass(frozen=True)
class Case:
    name: str
    settings: tuple[str, ...]
    options: tuple[str, ...] = ()  # for the backend under test alone; the reference runs without them
    sanitize: bool = False  # also run under compute-sanitizer
    command: tuple[str, ...] = ("run",)


def case(name: str, settings: str = "", options: str = "", base: str = SMALL, sanitize: bool = False) -> Case:
    return Case(name, (*base.split(), *settings.split()), tuple(options.split()), sanitize)


def listed(sectors: int, ues: int) -> str:
    """A list layout with just these counts. Some sectors share a mast, and some only a site."""
    masts = ",".join(
        f"{{x_m={s // 2 * 173 % 900};y_m={s // 2 * 311 % 700};azimuth_deg={s * 97 % 360};"
        f"height_m={20 + s // 3 % 2 * 9};power_dbm={40 + s % 7};mechanical_tilt_deg={s % 5};}}"
        for s in range(sectors)
    )
    spots = ",".join(f"{{x_m={u * 37 % 1000};y_m={u * 59 % 800};}}" for u in range(ues))
    return (
        "drops=3 slots=7 ue.speed_kmh=60 output.samples=true output.links=true "
        f"layout.type=list layout.sectors=({masts}) ue.positions=({spots})"
    )


FULL_LOAD = [
    case("default scenario", "drops=1 slots=10", base=""),
    case("1 sector, 1 UE", base=listed(1, 1), sanitize=True),
    *(
        case(f"{s} sectors, {u} UEs", base=listed(s, u))
        for s, u in ((2, 3), (3, 31), (4, 32), (5, 33), (61, 67), (110, 35), (111, 35))
    ),
    case("7 sectors, 37 UEs, 53 RBs", "carrier.resource_blocks=53", base=listed(7, 37), sanitize=True),
    *(case(f"{count} RBs", f"carrier.resource_blocks={count}") for count in RB_COUNTS),
    *(case(f"profile {name}", f"fading.profile={name} ue.indoor_fraction=0.3") for name in PROFILES),
    case("strongest ray", "fading.k_factor_db=25 propagation.los=always ue.indoor_fraction=0"),
    case("no ray, no motion", "fading.rician=false ue.speed_kmh=0"),
    case("fastest motion", "ue.speed_kmh=1000 carrier.frequency_ghz=100"),
    *(
        case(f"model {name}", f"propagation.model={name}")
        for name in ("umi", "rma", "free_space", "log_distance")
    ),
    case("office", "layout.type=indoor propagation.office=mixed", base=SMALL.replace("layout.rings=1", "")),
    case("six sectors, no wrap-around", "layout.sectors_per_site=6 layout.wrap_around=false"),
    case("isotropic", "layout.sectors_per_site=1 sector.antenna=isotropic"),
    case("links at the gain floor", "sector.power_dbm=-100 layout.site_distance_m=50000"),
    case("largest seed", "seed=9223372036854775807"),
    case("large scale only", "slots=0 drops=3 ue.per_sector=101 output.links=true", base=""),
    case("no samples", "output.samples=false output.links=false slots=37"),
    case("more slots than a batch holds", "slots=4111 carrier.resource_blocks=3", base=listed(2, 2)),
    case("many drops of few UEs", "drops=1009 slots=2 carrier.resource_blocks=7", base=listed(3, 5)),
    case(
        "70,001 UEs", "ue.per_sector=70001 layout.rings=0 layout.sectors_per_site=1 slots=1 drops=1", base=""
    ),
    case("small memory limit", "ue.per_sector=5", "--memory-limit 100K", sanitize=True),
    case("small memory limit, no samples", "ue.per_sector=5 output.samples=false", "--memory-limit 100K"),
    case("64 KB of shared memory", "", "--shared-memory 64K"),
    case(
        "64 KB, 273 RBs", "carrier.resource_blocks=273", "--shared-memory 64K", listed(6, 35), sanitize=True
    ),
    *(
        case(
            f"100 KB of shared memory, {count} RBs", f"carrier.resource_blocks={count}", "--shared-memory 99K"
        )
        for count in (25, 65)
    ),
    case("3 threads", "", "--threads 3"),
]

LOOP = SMALL + " slots=14 warmup_slots=9 ue.per_sector=3 carrier.resource_blocks=13 output.histograms=true"
SCHEDULERS = ("round_robin", "proportional_fair", "max_rate")
FTP = "traffic.model=ftp traffic.file_size_bytes=400 traffic.files_per_s=300 traffic.queue_files=3"
TRAFFIC = {"full buffer": "", "partial load": "traffic.model=partial traffic.load=0.4", "ftp": FTP}
REUSE = ("reuse_1", "reuse_3", "fractional", "soft")
FAIR = "scheduler.type=proportional_fair link.model=mcs"
PER_SECTOR = "sector[0].state=off sector[1].selection_bias_db=9 sector[2].p0_offset_db=-6"


def loop_cases(direction: str) -> list[Case]:
    """Every scheduler with every link and traffic model, while the reuse scheme and the feedback cycle."""
    combinations = itertools.product(SCHEDULERS, ("shannon", "mcs"), TRAFFIC)
    base = f"{LOOP} direction={direction}"
    cases = [
        case(
            f"{direction}, {scheduler}, {link}, {traffic}, {REUSE[i % 4]}",
            f"scheduler.type={scheduler} link.model={link} {TRAFFIC[traffic]} reuse.scheme={REUSE[i % 4]} "
            f"scheduler.feedback_delay_slots={i % 5} scheduler.feedback_period_slots={1 + i // 7}",
            base=base,
        )
        for i, (scheduler, link, traffic) in enumerate(combinations)
    ]
    lone, few = (f"{listed(*counts)} direction={direction} warmup_slots=3" for counts in ((1, 1), (7, 11)))
    return [
        *cases,
        case(f"{direction}, 1 sector, 1 UE", FAIR, base=lone),
        case(f"{direction}, empty sectors", f"{FAIR} {FTP} reuse.scheme=soft", base=few, sanitize=True),
        case(
            f"{direction}, 273 RBs in groups",
            f"{FAIR} carrier.resource_blocks=273 scheduler.rbs_per_group=16",
            "--shared-memory 64K",
            few,
        ),
        case(
            f"{direction}, 275 RBs, table 2", f"{FAIR} carrier.resource_blocks=275 link.mcs_table=2", base=few
        ),
        case(f"{direction}, many drops", f"{FAIR} {FTP} drops=41", base=few, sanitize=True),
        # Enough work for the kernels that fill a GPU, at each of their widths.
        *(
            case(
                f"{direction}, 140 drops, {rbs} RBs",
                f"{FAIR} drops=140 slots=3 carrier.resource_blocks={rbs} output.samples=false",
                base=few,
            )
            for rbs in (13, 52, 65)
        ),
        case(
            f"{direction}, 35 sectors",
            f"{FAIR} drops=5 slots=2 warmup_slots=1",
            base=f"{listed(35, 70)} direction={direction}",
            sanitize=True,
        ),
        case(f"{direction}, crowded", f"{FAIR} layout.rings=0 ue.per_sector=101", base=base),
        case(
            f"{direction}, sector controls", f"{FAIR} {PER_SECTOR} scheduler.fairness_exponent=2.5", base=base
        ),
        case(f"{direction}, small memory limit", FAIR, "--memory-limit 400K", base),
        *(
            case(
                f"{direction}, little shared memory, {rbs} RBs",
                f"{FAIR} carrier.resource_blocks={rbs}",
                "--shared-memory 62K",
                base,
            )
            for rbs in (13, 52)
        ),
        case(
            f"{direction}, benchmark network",
            f"{FAIR} drops=1 slots=4 warmup_slots=6",
            base=f"direction={direction}",
        ),
    ]


CLOSED_LOOP = [
    *loop_cases("downlink"),
    *loop_cases("uplink"),
    *(case(f"equal_share, {scheme}", f"reuse.scheme={scheme}") for scheme in REUSE[1:]),
    case("equal_share, partial load", TRAFFIC["partial load"]),
    case(
        "shadowing correlated in space",
        "propagation.spatial_correlation=true propagation.site_correlation=0.5",
    ),
    case("shadowing correlated between sites", "propagation.site_correlation=0.5"),
]

TOWN = str(ROOT / "configs" / "town.cfg")
MAP = "map.pixel_m=97"
UTM = (
    "layout.type=list ue.min_distance_m=0 "
    "layout.sectors=({x_m=612340.3;y_m=5812340.7;},{x_m=612395.1;y_m=5812371.2;azimuth_deg=200;})"
)

OWN_NETWORKS = [
    Case(
        "town, antenna files",
        ("drops=2", "slots=3", "output.links=true", "output.samples=true"),
        command=("run", TOWN),
    ),
    Case(
        "town, tilted",
        ("slots=0", "sector[1].mechanical_tilt_deg=7", "sector.pattern_rotation=anticlockwise"),
        command=("run", TOWN),
    ),
    Case(
        "cuts that share a loss",
        (
            *SMALL.split(),
            f"sector.antenna={ROOT / 'validate' / 'level_cut.msi'}",
            "sector.mechanical_tilt_deg=3",
        ),
    ),
    case("the pattern of TR 36.814", "sector.antenna=tr36814 sector.mechanical_tilt_deg=2"),
    case("large coordinates", UTM, base=SMALL.replace("layout.rings=1", "")),
    Case("map in large coordinates", ("map.pixel_m=1.7", *UTM.split()), command=("map",)),
    Case("map of the town", (MAP,), sanitize=True, command=("map", TOWN)),
    Case("map, sector controls", (MAP, *PER_SECTOR.split()), command=("map",)),
    Case("map, one pixel", ("map.width_pixels=1", "map.height_pixels=1"), command=("map",)),
    Case("map, speckled, small memory limit", (MAP,), ("--memory-limit", "5K"), command=("map",)),
    Case(
        "map, correlated", (MAP, "layout.rings=1", "propagation.spatial_correlation=true"), command=("map",)
    ),
    *(
        case(
            f"{model}, {environment}",
            f"propagation.model={model} propagation.environment={environment} carrier.frequency_ghz={ghz}",
        )
        for model, environment, ghz in (
            ("okumura_hata", "large_city", 0.2),
            ("okumura_hata", "suburban", 0.9),
            ("cost231_hata", "large_city", 1.8),
            ("cost231_hata", "open", 1.8),
        )
    ),
]

STEADY = "{x_m=120;y_m=80;height_m=10;power_dbm=30;}"
PULSED = '{x_m=-300;y_m=40;antenna="3gpp";channel="adjacent";duty_cycle=0.4;band_start=0.3;band_end=0.8;}'
BOTH = f'interferers=({STEADY},{PULSED}) second_network={{layout="shifted";ues_per_sector=2;load=0.6;}}'
LISTED = f"second_network.file={ROOT}/validate/second_sectors.csv second_network.ues_per_sector=3"

COEXISTENCE = [
    case("aggressors: a steady interferer", f"interferers=({STEADY})", "--memory-limit 100K"),
    case("aggressors: a co-sited network", "second_network.layout=co_sited second_network.acir_db=15"),
    case("aggressors: both, equal_share", BOTH),
    case("aggressors: a listed network", LISTED),
    case(
        "aggressors: a listed network, uplink", f"{LISTED} {FAIR} direction=uplink layout.rings=0", base=LOOP
    ),
    *(
        case(
            f"aggressors: both, {direction}",
            f"{BOTH} {FAIR} {FTP} direction={direction} layout.rings=0",
            base=LOOP,
            sanitize=direction == "uplink",
        )
        for direction in ("downlink", "uplink")
    ),
    Case("aggressors: on a map", (MAP, "layout.rings=1", *BOTH.split()), command=("map",)),
]

RAYS = "fading.profile=clusters layout.rings=0 ue.per_sector=4 drops=2 ue.car_fraction=0.5 output.links=true"
SPATIAL = (
    f"{RAYS} slots=9 warmup_slots=3 carrier.resource_blocks=10 link.model=mcs "
    "scheduler.feedback_delay_slots=2 output.samples=true output.channels=true output.histograms=true"
)
PRECODERS = ("reciprocity", "type1", "type2", "beams", "none")


def panels(sector: str, ue: str) -> str:
    """Each as port rows x port columns x polarisations. A sector's port is a column of two elements."""
    (rows, columns, sides), (ue_rows, ue_columns, ue_sides) = (
        map(int, text.split("x")) for text in (sector, ue)
    )
    return (
        f"sector.panel={{rows={2 * rows};port_rows={rows};columns={columns};polarisations={sides};}} "
        f"ue.panel={{rows={ue_rows};columns={ue_columns};polarisations={ue_sides};}}"
    )


USUAL, LARGEST = panels("2x8x2", "1x2x2"), panels("4x8x2", "2x2x2")
MOST_LAYERS = "mimo.max_layers=16 mimo.max_layers_per_ue=4 mimo.max_ues=16"
SHAPES = (("1x1x1", "1x1x1"), ("1x3x1", "1x3x1"), ("3x3x2", "1x5x1"), ("7x7x1", "1x3x2"), ("1x21x2", "7x1x1"))


def spatial_cases(direction: str) -> list[Case]:
    """Every precoder with every receiver, while the estimation, traffic and feedback cycle."""

    def spatial(name: str, settings: str, options: str = "", sanitize: bool = False) -> Case:
        return case(
            f"clusters, {direction}, {name}", settings, options, f"{SPATIAL} direction={direction}", sanitize
        )

    partly = f"{USUAL} output.channels=false"
    return [
        *(
            spatial(
                f"{precoding}, {receiver}",
                f"{USUAL} mimo.precoding={precoding} mimo.receiver={receiver} "
                f"{list(TRAFFIC.values())[i % 3]} "
                f"mimo.estimation={'ideal' if i % 4 == 3 else 'realistic'} "
                f"mimo.max_layers_per_ue={2 if precoding == 'type2' else 4} "
                f"scheduler.feedback_delay_slots={i % 3} scheduler.feedback_period_slots={1 + i % 4}",
            )
            for i, (precoding, receiver) in enumerate(itertools.product(PRECODERS, ("irc", "mrc")))
        ),
        *(spatial(f"{sector} to {ue}", panels(sector, ue)) for sector, ue in SHAPES),
        spatial("64 x 8", f"{LARGEST} {MOST_LAYERS} ue.per_sector=8 drops=1"),
        spatial(
            "64 x 8 in 64 KB",
            f"{LARGEST} {MOST_LAYERS} drops=1 slots=2 warmup_slots=0 ue.per_sector=2",
            "--shared-memory 64K",
            sanitize=direction == "downlink",
        ),
        spatial("273 RBs", f"{partly} carrier.resource_blocks=273 drops=1 slots=3"),
        spatial("small memory limit", partly, "--memory-limit 2M"),
        spatial(
            "few links, soft reuse", f"{partly} layout.rings=1 mimo.links_per_ue=4 reuse.scheme=soft drops=1"
        ),
        spatial(
            "crowded, Shannon",
            f"{panels('1x2x2', '1x1x2')} ue.per_sector=45 link.model=shannon scheduler.type=max_rate",
        ),
        spatial("sector controls", f"{USUAL} {PER_SECTOR} scheduler.fairness_exponent=5"),
        spatial("round robin", f"{USUAL} scheduler.type=round_robin reuse.scheme=fractional"),
        spatial(
            "aggressors",
            f"{panels('1x2x2', '1x1x2')} output.channels=false mimo.precoding=type2 {BOTH} "
            "drops=1 slots=2 warmup_slots=1",
            sanitize=direction == "uplink",
        ),
    ]


CLUSTERS = [
    *(
        case(
            f"clusters, {model}, release {release}",
            f"propagation.model={model} propagation.release={release} {USUAL}",
            base=f"{RAYS} slots=0",
        )
        for model, release in (("uma", 19), ("umi", 14), ("rma", 16), ("inh", 16))
    ),
    case(
        "clusters, correlated, tilted",
        "propagation.spatial_correlation=true sector.mechanical_tilt_deg=9 "
        "ue.panel.tilt_deg=40 layout.rings=1",
        "--memory-limit 1M",
        f"{RAYS} slots=0",
    ),
    Case(
        "clusters, antenna files",
        ("fading.profile=clusters", "propagation.model=uma", "drops=1", "slots=0", "ue.per_sector=2"),
        command=("run", TOWN),
    ),
    Case(
        "clusters, map",
        ("fading.profile=clusters", "map.pixel_m=197", "layout.rings=1"),
        ("--memory-limit", "40K"),
        command=("map",),
    ),
    *spatial_cases("downlink"),
    *spatial_cases("uplink"),
]

STORED_TERRAIN = str(ROOT / "validate" / "terrain.h5")
FADED = "drops=2 slots=3 output.samples=true output.links=true"
TUNED = "tuning.offset_db=3.5 tuning.slope_db=-4 tuning.pattern_floor_db=17"


def on_terrain(
    name: str, settings: str, options: str = "", command: str = "run", sanitize: bool = False
) -> Case:
    return Case(name, tuple(settings.split()), tuple(options.split()), sanitize, (command, STORED_TERRAIN))


TERRAIN = [
    on_terrain("terrain", FADED, sanitize=True),
    on_terrain(
        "terrain, 1% of the time, tuned", f"{FADED} {TUNED} propagation.time_percent=1 terrain.step_m=13"
    ),
    on_terrain(
        "terrain, 30 MHz, long steps, indoors",
        f"{FADED} carrier.frequency_ghz=0.03 propagation.polarisation=horizontal terrain.step_m=700 "
        "ue.indoor_fraction=0.5 ue.per_sector=9",
        "--memory-limit 100K",
    ),
    on_terrain(
        "terrain, uplink, interferers",
        f"{FADED} {FAIR} warmup_slots=2 direction=uplink interferers=({STEADY},{PULSED})",
    ),
    on_terrain("terrain, second network", f"{FADED} second_network.layout=co_sited sector[4].height_m=40"),
    on_terrain("terrain, map", "map.pixel_m=200", "--memory-limit 20K", command="map"),
    case(
        "terrain, flat, beyond the horizon",
        "propagation.model=p1812 layout.site_distance_m=50000 terrain.step_m=900 propagation.time_percent=5",
    ),
    case("terrain, tuned UMa", TUNED),
]

SEARCH = (
    "layout.rings=1 optimise.drops=2 optimise.sweeps=2 optimise.check_drops=0 "
    "optimise.electrical_tilt_deg=[2,14] "
    "optimise.tilt_step_deg=3 optimise.azimuth_change_deg=[-20,20] optimise.azimuth_step_deg=20"
)


def search(name: str, settings: str, *config: str, options: str = "", sanitize: bool = False) -> Case:
    return Case(
        f"optimise, {name}",
        (*SEARCH.split(), *settings.split()),
        tuple(options.split()),
        sanitize,
        ("optimise", *config),
    )


OPTIMISE = [
    search("edge", "optimise.max_changes=6 optimise.min_angle_deg=100"),
    search(
        "mean",
        "optimise.objective=mean_sinr sector.antenna=tr36814 optimise.power_change_db=[-2,0] "
        f"optimise.links_per_ue=9 {BOTH}",
    ),
    search(
        "fair",
        "optimise.objective=fair_throughput layout.rings=0 ue.per_sector=50 "
        "sector[1].selection_bias_db=3 optimise.sweeps=1",
        sanitize=True,
    ),
    search(
        "fair, terrain",
        f"optimise.objective=fair_throughput ue.per_sector=20 optimise.max_coverage_loss=0.01 {TUNED}",
        STORED_TERRAIN,
    ),
    search(
        "coverage, antenna files",
        f"optimise.objective=coverage sector.antenna={ROOT / 'validate' / 'level_cut.msi'} "
        "optimise.mechanical_tilt_deg=[0,6]",
    ),
]

VICTIMS = (
    'receivers=({x_m=900;y_m=100;antenna="s465";azimuth_deg=260;elevation_deg=8;clutter="p2108";},'
    '{x_m=-200;y_m=300;antenna="f699";diameter_m=0.6;path="model";bandwidth_mhz=1;protection_inr_db=20;},'
    f'{{x_m=40;y_m=-700;antenna="{ROOT / "validate" / "level_cut.msi"}";'
    'clutter="p2108_0";clutter_percent=30;})'
)
UNSYNCHRONISED = (
    "direction=tdd second_network.tdd_pattern=DSUUD second_network.tdd_offset_slots=1 "
    "second_network.leakage=stepped second_network.acir_db=15"
)
TDD = (
    "layout.rings=0 ue.per_sector=4 drops=2 slots=12 warmup_slots=3 carrier.resource_blocks=9 "
    "output.samples=true"
)
SNAPSHOTS = f"layout.rings=1 ue.per_sector=3 snapshots.count=70 sector.panel={{rows=8;columns=4;}} {VICTIMS}"
SMALL_PANELS = f"fading.profile=clusters {panels('2x3x2', '1x1x2')} link.model=mcs"

SHARING = [
    case("sharing: TDD alone", f"direction=tdd {FAIR} uplink.traffic.model=partial", base=TDD),
    case("sharing: cross-links", f"{BOTH} {UNSYNCHRONISED} {FAIR} {FTP} {VICTIMS}", base=TDD, sanitize=True),
    case(
        "sharing: cross-links on one site, in small batches",
        f"second_network.layout=co_sited {UNSYNCHRONISED} layout.rings=1 scheduler.feedback_period_slots=3",
        "--memory-limit 2M",
        base=TDD,
    ),
    case(
        "sharing: cross-links, panels",
        f"{BOTH} {UNSYNCHRONISED} {SMALL_PANELS} {VICTIMS}",
        base=TDD,
        sanitize=True,
    ),
    case(
        "sharing: cross-links, 32 ports, one site",
        f"second_network.layout=co_sited {UNSYNCHRONISED} fading.profile=clusters {USUAL} "
        "mimo.precoding=type1 sector[1].x_m=70 second_network.copied_overrides=0 mimo.links_per_ue=4 "
        "drops=1 slots=5",
        base=TDD,
    ),
    case("sharing: receivers, full load", f"{VICTIMS} propagation.min_coupling_loss_db=100"),
    case(
        "sharing: stepped leakage",
        f"direction=uplink {BOTH} second_network.leakage=stepped scheduler.feedback_delay_slots=0 {VICTIMS}",
        base=TDD,
    ),
    case(
        "sharing: snapshots",
        "snapshots.tilt_range_deg=[0,10] snapshots.subarray_rows=2",
        "--memory-limit 40K",
        base=SNAPSHOTS,
    ),
    case(
        "sharing: snapshots, TDD",
        "direction=tdd snapshots.beams=3 snapshots.load=0.6",
        base=SNAPSHOTS,
        sanitize=True,
    ),
    on_terrain(
        "sharing: cross-links over terrain",
        f"drops=1 slots=5 warmup_slots=0 ue.per_sector=2 second_network.layout=co_sited "
        f"second_network.ues_per_sector=2 scheduler.type=round_robin {UNSYNCHRONISED} {VICTIMS}",
    ),
    on_terrain("sharing: snapshots over terrain", f"snapshots.count=5 {VICTIMS}"),
]

CASES = FULL_LOAD + CLOSED_LOOP + OWN_NETWORKS + COEXISTENCE + CLUSTERS + TERRAIN + OPTIMISE + SHARING
