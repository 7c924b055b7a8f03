#include "run/path_terms.h"

void add_term(PathAccount *it, const char *group, const char *name, const char *label, const char *unit,
              double value) {
  it->terms[it->term_count] =
      (PathTerm){group ? group : it->terms[it->term_count - 1].group, name, label, unit, value};
  it->term_count++;
}

void add_p1812_terms(PathAccount *it, const P1812 *model, const Profile *profile, const P1812Terms *terms) {
  const Climate *climate = &terms->climate;
  const PathShape *shape = &terms->shape;
  // clang-format off
  const PathTerm all[] = {
    {"Climate", "time_percent", "time percentage, p", "%", model->time_percent},
    {NULL, "latitude_deg", "latitude of the middle", "deg", profile->latitude_deg},
    {NULL, "earth_radius_km", "effective earth radius, ae", "km", model->radius_km},
    {NULL, "sea_fraction", "share over the sea, omega", "", climate->sea_share},
    {NULL, "longest_land_km", "longest stretch of land, dtm", "km", climate->land_km},
    {NULL, "longest_inland_km", "longest stretch inland, dlm", "km", climate->inland_km},
    {NULL, "tx_coast_km", "sector to the coast, dct", "km", climate->coast_km[TX]},
    {NULL, "rx_coast_km", "UE to the coast, dcr", "km", climate->coast_km[RX]},
    {NULL, "beta0_percent", "time with ducts, beta0", "%", ten_to(climate->log_beta0)},
    {"Profile", "tx_horizon_km", "sector's horizon, dlt", "km", shape->horizon_km[TX]},
    {NULL, "rx_horizon_km", "UE's horizon, dlr", "km", shape->horizon_km[RX]},
    {NULL, "tx_horizon_mrad", "sector's horizon angle, theta_t", "mrad", shape->horizon_mrad[TX]},
    {NULL, "rx_horizon_mrad", "UE's horizon angle, theta_r", "mrad", shape->horizon_mrad[RX]},
    {NULL, "angular_distance_mrad", "angular distance, theta", "mrad", shape->angular_distance_mrad},
    {NULL, "tx_smooth_earth_m", "smooth earth at the sector, hstd", "m", shape->smooth_ground_m[TX]},
    {NULL, "rx_smooth_earth_m", "smooth earth at the UE, hsrd", "m", shape->smooth_ground_m[RX]},
    {NULL, "tx_effective_height_m", "sector's effective height, hte", "m", shape->effective_m[TX]},
    {NULL, "rx_effective_height_m", "UE's effective height, hre", "m", shape->effective_m[RX]},
    {NULL, "roughness_m", "roughness, hm", "m", shape->roughness_m},
    {"Diffraction", "bullington_db", "Bullington over the profile, Lbulla", "dB", terms->median.bullington_db},
    {NULL, "bullington_smooth_db", "Bullington over smooth earth, Lbulls", "dB", terms->median.smooth_bullington_db},
    {NULL, "spherical_earth_db", "spherical earth, Ldsph", "dB", terms->median.sphere_db},
    {NULL, "median_diffraction_db", "median, Ld50", "dB", terms->median.loss_db},
    {NULL, "diffraction_db", "for p% of the time, Ldp", "dB", terms->diffraction_db},
    {"Mechanisms", "free_space_db", "free space, Lbfs", "dB", terms->free_space_db},
    {NULL, "line_of_sight_db", "line of sight, Lb0p", "dB", terms->line_of_sight_db},
    {NULL, "ducting_db", "ducting and layers, Lba", "dB", terms->ducting_db},
    {NULL, "blended_db", "those with diffraction, Lbam", "dB", terms->blended_db},
    {NULL, "troposcatter_db", "troposcatter, Lbs", "dB", terms->troposcatter_db},
  };
  // clang-format on
  for (const PathTerm *term = all; term < all + COUNT_OF(all); term++)
    if (profile->steps > 1 || strcmp(term->name, "free_space_db") == 0) // one step has no other term
      add_term(it, term->group, term->name, term->label, term->unit, term->value);
}
