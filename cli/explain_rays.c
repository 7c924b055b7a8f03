#include "cli/explain_rays.h"

static const char *const states[LINK_STATES] = {"los", "nlos", "o2i"};
static const char *const angles[ANGLES] = {"aod_deg", "aoa_deg", "zod_deg", "zoa_deg"};
static const char *const parameters[LSPS] = {NULL,      "k_factor_db", "delay_spread_ns", "asd_deg",
                                             "asa_deg", "zsd_deg",     "zsa_deg"};

static float mean_angle_deg(const Clusters *clusters, RayTap tap, uint32_t angle) {
  const float *angles_deg = clusters->angles_deg[angle] + tap.first_ray;
  float sum = 0.0f;
  for (uint32_t ray = 0; ray < tap.rays; ray++)
    sum += wrapped_deg(angles_deg[ray] - angles_deg[0], false);
  return wrapped_deg(angles_deg[0] + sum / (float)tap.rays, false);
}

void print_rays(const RayExplanation *rays) {
  const Clusters *clusters = &rays->clusters;
  const float *drawn = clusters->parameters;
  printf("\nBest beam of the serving sector: %u, %.2f dB over port 0, at %.1f degrees clockwise and %.1f up "
         "from the "
         "panel's axis\n",
         rays->beam.beam, rays->beam.beam_db, rays->beam_azimuth_deg, rays->beam_elevation_deg);
  printf("\nClusters of the serving link (TR 38.901 %s)\n  drawn spreads: delay %.1f ns; ASD %.1f, ASA %.1f, "
         "ZSD %.1f and ZSA %.1f degrees%s\n",
         states[clusters->state], drawn[LSP_DS], drawn[LSP_ASD], drawn[LSP_ASA], drawn[LSP_ZSD],
         drawn[LSP_ZSA], clusters->state == STATE_LOS ? textf("; K %.1f dB", drawn[LSP_K]).text : "");
  printf("  delay ns  power dB  rays     AOD     AOA     ZOD     ZOA\n");
  for (const RayTap *tap = clusters->taps; tap < clusters->taps + clusters->tap_count; tap++) {
    printf("  %8.1f %9.2f %5u", tap->delay_ns, to_db(clusters->power[tap->first_ray] * (float)tap->rays),
           tap->rays);
    for (uint32_t angle = 0; angle < ANGLES; angle++)
      printf(" %7.1f", mean_angle_deg(clusters, *tap, angle));
    puts(tap->rays == 1 ? "  direct" : "");
  }
  printf("  As in the standard, azimuths run anticlockwise from east, and zeniths down from straight up.\n");
}

static void ray_as_json(Json *json, const RayExplanation *rays, uint32_t ray, float delay_ns) {
  RayPolarisation polarisation = ray_polarisation(&rays->constants, ray);
  json_object(json, NULL);
  json_number(json, "delay_ns", delay_ns);
  json_number(json, "power", rays->clusters.power[ray]);
  for (uint32_t angle = 0; angle < ANGLES; angle++)
    json_number(json, angles[angle], rays->clusters.angles_deg[angle][ray]);
  json_number(json, "cross_polar_power", polarisation.cross * polarisation.cross);
  json_array(json, "phases_deg");
  for (size_t i = 0; i < COUNT_OF(polarisation.turns); i++)
    json_number(json, NULL, 360.0 * polarisation.turns[i]);
  json_end(json);
  json_end(json);
}

void rays_as_json(Json *json, const RayExplanation *rays) {
  const Clusters *clusters = &rays->clusters;
  json_object(json, "beam");
  json_number(json, "index", rays->beam.beam);
  json_number(json, "gain_db", rays->beam.beam_db);
  json_number(json, "azimuth_deg", rays->beam_azimuth_deg);
  json_number(json, "elevation_deg", rays->beam_elevation_deg);
  json_end(json);
  json_object(json, "clusters");
  json_text(json, "state", states[clusters->state]);
  for (uint32_t lsp = clusters->state == STATE_LOS ? LSP_K : LSP_DS; lsp < LSPS; lsp++)
    json_number(json, parameters[lsp], clusters->parameters[lsp]);
  json_number(json, "panel_azimuth_deg", rays->panel_azimuth_deg);
  json_array(json, "rays");
  for (const RayTap *tap = clusters->taps; tap < clusters->taps + clusters->tap_count; tap++)
    for (uint32_t ray = 0; ray < tap->rays; ray++)
      ray_as_json(json, rays, tap->first_ray + ray, tap->delay_ns);
  json_end(json);
  json_end(json);
}
