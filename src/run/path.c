#include "run/path.h"

#include "config/keys.h"
#include "drop/large_scale.h"
#include "network/list_cells.h"
#include "network/list_numeral.h"
#include "network/sector_names.h"
#include "run/path_terms.h"
#include "run/point_links.h"

#include <stdlib.h>

static bool choose_sector(PathAccount *it, const char *name, Error *error) {
  const Layout *layout = &it->network.layout;
  SectorNames names;
  if (!index_names(&names, layout, error))
    return false;
  it->sector = sector_named(&names, name);
  it->sector = it->sector < 0 ? sector_numbered(layout, name) : it->sector;
  free(names.sorted);
  return it->sector >= 0 ||
         refuse(error, "--sector is \"%s\", but must be a sector's name, or its index from 0 to %u.%s",
                printable(name, 80).text, layout->own_sectors - 1, sector_hint(layout, name).text);
}

static bool parse_metres(const char *text, double *value_m) {
  char *end;
  *value_m = strtod(text, &end);
  return end != text && !end[strspn(end, " ")] && fabs(*value_m) <= 1e7;
}

static bool parse_point(const char *text, const Projection *projection, Projected *point, Error *error) {
  size_t length = strcspn(text, ",");
  ShortText first = textf("%.*s", (int)length, text);
  const char *second = text + length + (text[length] == ',');
  second += strspn(second, " ");
  if (!projection->known)
    return (parse_metres(first.text, &point->x_m) && parse_metres(second, &point->y_m)) ||
           refuse(error, "--to is \"%s\", but must be X,Y in metres, as the network is in metres.",
                  printable(text, 80).text);
  Geographic at;
  if (strchr(second, ',') || !parse_sexagesimal(first.text, "NS", &at.latitude_deg) ||
      !parse_sexagesimal(second, "EW", &at.longitude_deg) || fabs(at.latitude_deg) > 90 ||
      fabs(at.longitude_deg) > 180)
    return refuse(error, "--to is \"%s\", but must be LAT,LON in degrees, such as %.4f,%.4f.",
                  printable(text, 80).text, projection->origin.latitude_deg,
                  projection->origin.longitude_deg);
  *point = project(projection, at);
  return point->x_m * point->x_m + point->y_m * point->y_m <= TOO_FAR_M * TOO_FAR_M ||
         refuse(
             error,
             "--to %s is over 1,500 km from the middle of the network, at %g,%g. The latitude comes first.",
             printable(text, 80).text, projection->origin.latitude_deg, projection->origin.longitude_deg);
}

static void add_link_terms(PathAccount *it, float frequency_ghz, float distance_km, float tx_height_m,
                           float rx_height_m) {
  add_term(it, "Link", "frequency_ghz", "frequency", "GHz", frequency_ghz);
  add_term(it, NULL, "distance_km", "distance over the ground", "km", distance_km);
  add_term(it, NULL, "tx_height_m", "sector above the ground", "m", tx_height_m);
  add_term(it, NULL, "rx_height_m", "UE above the ground", "m", rx_height_m);
}

static void add_loss_terms(PathAccount *it, float model_db, float loss_db) {
  it->loss_db = loss_db;
  add_term(it, "Path loss", "model_loss_db", "the model's loss", "dB", model_db);
  add_term(it, NULL, "tuning_db", "tuning and clutter class", "dB", loss_db - model_db);
}

// The latitude acts through beta0 alone, which changes little at the median.
static float choose_latitude_deg(const PathAccount *it, const Callbacks *callbacks) {
  const PropagationSettings *settings = &it->network.scenario.propagation;
  const Layout *layout = &it->network.layout;
  if (!isnan(settings->latitude_deg))
    return (float)settings->latitude_deg;
  if (layout->projection.known)
    return (float)(it->sector < 0 ? layout->projection.origin.latitude_deg
                                  : layout->sectors[it->sector].latitude_deg);
  if (settings->time_percent < 50)
    warn(callbacks,
         "the latitude is taken as %g degrees, and matters for less than 50%% of the time. Set "
         "propagation.latitude_deg.",
         DEFAULT_LATITUDE_DEG);
  return (float)DEFAULT_LATITUDE_DEG;
}

static float tuning_db(const TuningSettings *tuning, float distance_km, float rise_m) {
  Path path = {.geometry.distance_3d_m =
                   max_float(sqrtf(squared_norm(rise_m, 1000.0f * distance_km)), MIN_DISTANCE_3D_M)};
  return tuning_loss_db(build_tuning(tuning), &path);
}

static bool over_profile(PathAccount *it, const char *path, const Callbacks *callbacks, Error *error) {
  Scenario *scenario = &it->network.scenario;
  const PropagationSettings *settings = &scenario->propagation;
  if (settings->model != MODEL_P1812)
    return refuse_key(scenario, "propagation.model", error,
                      "takes no profile. Give --set propagation.model=p1812.");
  ProfilePoint *points;
  if (!read_profile(&it->profile, path, scenario, callbacks, error) ||
      !(points = allocate(it->profile.count, sizeof *points, error)))
    return false;
  const ProfileRow *rows = it->profile.items, *last = rows + it->profile.count - 1;
  Profile profile = {.steps = (uint32_t)(last - rows),
                     .length_km = (float)last->distance_km,
                     .latitude_deg = choose_latitude_deg(it, callbacks),
                     .given = points};
  for (const ProfileRow *row = rows; row <= last; row++) {
    points[row - rows] =
        (ProfilePoint){(float)row->distance_km, (float)(last->distance_km - row->distance_km),
                       (float)row->ground_m, (float)row->clutter_m, row->zone};
    profile.has_zones |= row->zone != ZONE_INLAND;
  }
  float tx_m =
            (float)(it->sector < 0 ? &scenario->sector : &it->network.layout.sectors[it->sector])->height_m,
        rx_m = (float)scenario->ue.height_m;
  P1812 model =
      p1812_constants((float)scenario->carrier.frequency_ghz, (float)settings->time_percent,
                      (float)settings->delta_n, (float)settings->n0, settings->polarisation == VERTICAL);
  P1812Terms terms = p1812_terms(&model, &profile, tx_m, rx_m, true);
  it->los = terms.los;
  add_link_terms(it, model.frequency_ghz, profile.length_km, tx_m, rx_m);
  add_p1812_terms(it, &model, &profile, &terms);
  add_loss_terms(it, terms.loss_db,
                 terms.loss_db + tuning_db(&scenario->tuning, profile.length_km,
                                           terms.shape.antenna_m[RX] - terms.shape.antenna_m[TX]));
  if (scenario->terrain.classes.count)
    note(callbacks, "a profile has no class of clutter, so no loss_db of terrain.classes is added");
  PathGeometry geometry = {.distance_2d_m = (float)(1000 * last->distance_km)};
  warn_of_point_ranges(&it->network, tx_m, rx_m,
                       !distance_in_range(&propagation_models[MODEL_P1812].range, &geometry, false), 1,
                       callbacks);
  free(points);
  return true;
}

// The other models have flat ground.
static bool add_profile(PathAccount *it, const Terrain *terrain, Position from, Position to, float distance_m,
                        Error *error) {
  enum { FLAT_STEPS = 100 };
  Profile profile = terrain->mast_count ? terrain_profile(terrain, from, to) : (Profile){.steps = FLAT_STEPS};
  ProfileRow *rows = it->profile.items = allocate(profile.steps + 1, sizeof *rows, error);
  if (!rows)
    return false;
  for (uint32_t i = 0; i <= profile.steps; i++) {
    ProfilePoint point = terrain->mast_count
                             ? profile_point(&profile, i)
                             : (ProfilePoint){.distance_km = 0.001f * distance_m * (float)i / FLAT_STEPS};
    rows[it->profile.count++] = (ProfileRow){point.distance_km, point.ground_m, point.clutter_m, point.zone};
  }
  if (terrain->mast_count) {
    P1812Terms terms = p1812_terms(&terrain->p1812, &profile, from.height_m, to.height_m, true);
    add_p1812_terms(it, &terrain->p1812, &profile, &terms);
  }
  return true;
}

static void add_level_terms(PathAccount *it, const LargeScale *model, const Path *path) {
  const Sector *sector = &model->sectors[it->sector];
  float gain_dbi = gain_along(&sector->antenna, model->patterns, path->east_m, path->north_m, path->up_m);
  float received_dbm = sector->power_dbm - (path->path_loss_db + sector->feeder_loss_db - gain_dbi);
  Bearing bearing = antenna_bearing(&sector->antenna, path->east_m, path->north_m, path->up_m);
  add_term(it, "Level outdoors, without shadowing", "power_dbm", "transmit power", "dBm", sector->power_dbm);
  add_term(it, NULL, "feeder_loss_db", "feeder loss", "dB", sector->feeder_loss_db);
  add_term(it, NULL, "off_boresight_deg", "clockwise from boresight", "deg", bearing.azimuth_deg);
  add_term(it, NULL, "elevation_deg", "above the antenna's horizon", "deg", bearing.elevation_deg);
  add_term(it, NULL, "antenna_gain_db", "antenna gain", "dBi", gain_dbi);
  add_term(it, NULL, "received_dbm", "received power", "dBm", received_dbm);
  add_term(it, NULL, "rsrp_dbm", "RSRP", "dBm", received_dbm - model->subcarriers_db);
}

static bool trace_to(PathAccount *it, const LargeScale *model, Projected to, const Callbacks *callbacks,
                     Error *error) {
  const Sector *sector = &model->sectors[it->sector];
  Point point = local_point(&it->network.layout, to.x_m, to.y_m);
  Position position = {point.x_m, point.y_m, (float)it->network.scenario.ue.height_m};
  PointLink link = link_to_point(model, (uint32_t)it->sector, position);
  float distance_m = link.path.geometry.distance_2d_m;
  it->los = link.path.los;
  add_link_terms(it, model->propagation.frequency_ghz, 0.001f * distance_m, sector->position.height_m,
                 position.height_m);
  if (!add_profile(it, &model->terrain, sector->position, position, distance_m, error))
    return false;
  if (model->propagation.los == LOS_RANDOM) {
    add_term(it, "Line of sight, drawn as for UE 0 of drop 0", "los_probability", "its probability", "",
             link.path.los_probability);
    add_term(it, NULL, "los_loss_db", "path loss with it", "dB", link.los_db);
    add_term(it, NULL, "nlos_loss_db", "path loss without", "dB", link.nlos_db);
  }
  add_loss_terms(it, link.model_db, link.path.path_loss_db);
  add_level_terms(it, model, &link.path);
  if (model->terrain.mast_count)
    choose_latitude_deg(it, callbacks);
  if (sector->switched_off)
    warn(callbacks, "%s is switched off; the level is what it would give",
         sector_label(&it->network.layout, (uint32_t)it->sector).text);
  warn_of_point_ranges(&it->network, sector->position.height_m, position.height_m, !link.in_range, 1,
                       callbacks);
  return true;
}

static bool to_point(PathAccount *it, const ConfigSource *source, const char *text,
                     const Callbacks *callbacks, Error *error) {
  Projected to;
  if (!parse_point(text, &it->network.layout.projection, &to, error))
    return false;
  PointModel points;
  bool done = point_model_build(&points, &it->network, source,
                                (List){1, &(PositionSettings){.x_m = to.x_m, .y_m = to.y_m}}, false, error) &&
              trace_to(it, &points.model, to, callbacks, error);
  point_model_free(&points);
  return done;
}

bool account_for_path(PathAccount *it, const ConfigSource *source, PathRequest request,
                      const Callbacks *callbacks, Error *error) {
  static const Preset over_terrain = {"", "propagation.model", MODEL_P1812};
  *it = (PathAccount){.sector = -1};
  if (!request.profile == !request.to || (request.to && !request.sector))
    return refuse(error, "path needs either --profile FILE.csv, or --sector NAME and --to LAT,LON.");
  ConfigSource own = *source;
  own.preset = request.profile ? &over_terrain : NULL;
  return network_load(&it->network, &own, callbacks, error) &&
         (!request.sector || choose_sector(it, request.sector, error)) &&
         (request.profile ? over_profile(it, request.profile, callbacks, error)
                          : to_point(it, source, request.to, callbacks, error));
}

void path_account_free(PathAccount *it) {
  free(it->profile.items);
  network_free(&it->network);
}
