"""The matrix of scenarios on which every backend must give the reference's bits."""

from dataclasses import dataclass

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
RB_COUNTS = (1, 2, 3, 5, 25, 26, 27, 32, 33, 51, 52, 53, 56, 57, 106, 273, 275)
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
        for s, u in ((2, 3), (3, 31), (4, 32), (5, 33), (61, 67))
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
    case("100 KB of shared memory", "", "--shared-memory 99K"),
    case("3 threads", "", "--threads 3"),
]

CASES = FULL_LOAD
