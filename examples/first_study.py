"""How much downtilt should a macro network have? Writes tilt.png and throughput.png."""

import sectorsim

scenario = {"drops": 4, "slots": 10, "layout.rings": 1}
TILT = "sector.electrical_tilt_deg"

table = sectorsim.sweep(scenario, vary={TILT: [0, 4, 8, 12, 16, 20]})
print(table[[TILT, "throughput_mbps_mean", "throughput_mbps_p5"]])
sectorsim.plot.sweep(table, "throughput_mbps_p5").savefig("tilt.png")

best_deg = table[TILT][table["throughput_mbps_p5"].idxmax()]
runs = {f"{tilt}°": sectorsim.run(scenario, {TILT: tilt}) for tilt in (0, best_deg)}
sectorsim.plot.cdf(runs, "throughput_mbps").savefig("throughput.png")

for label, result in runs.items():
    ue = result["ue"]
    indoors = ue["throughput_mbps"].where(ue["indoor"] == 1).median()
    print(f"At {label}, the median indoor UE gets {float(indoors):.2f} Mbit/s.")
