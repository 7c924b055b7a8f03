#include "network/layout_steps.h"

// An antenna that is not made of elements is a whole port.
static bool fit_panel(const Layout *layout, const Scenario *scenario, uint32_t index, Error *error) {
  const PanelSettings *panel = &scenario->sector.panel;
  SectorSettings *sector = &layout->sectors[index];
  bool of_elements = antenna_kind(sector) == ANTENNA_3GPP;
  int64_t rows = panel->rows > 0 ? panel->rows : of_elements ? sector->elements : panel->port_rows;
  if (!of_elements && (rows != panel->port_rows || panel->columns != port_columns(panel)))
    return refuse(
        error,
        "%s: the antenna of %s, %s, is the pattern of a whole port, and cannot form sub-arrays. Make "
        "sector.panel.rows and columns equal to port_rows and port_columns.",
        scenario_origin(scenario, "sector.panel").text, sector_label(layout, index).text, sector->antenna);
  if (rows % panel->port_rows)
    return refuse_key(scenario, "sector.panel.port_rows", error, "must divide the %lld rows of %s (%s).",
                      (long long)rows, sector_label(layout, index).text,
                      panel->rows > 0 ? "sector.panel.rows" : "its elements");
  if (of_elements && sector->elements != rows && sector->elements != default_sector().elements)
    return refuse_key(scenario, "sector.panel.rows", error,
                      "clashes with the %lld elements of %s. Give one of the two.",
                      (long long)sector->elements, sector_label(layout, index).text);
  sector->elements = rows / panel->port_rows;
  return true;
}

bool fit_panels(Layout *layout, const Scenario *scenario, Error *error) {
  uint32_t panels = has_clusters(scenario) || has_snapshots(scenario)
                        ? layout->sector_count - (uint32_t)scenario->interferers.count
                        : 0;
  for (uint32_t s = 0; s < panels; s++)
    if (!fit_panel(layout, scenario, s, error))
      return false;
  return true;
}
