#include "drop/large_scale.h"

#include "network/carrier.h"

#include <stdlib.h>

static float turns_of(double degrees) {
  return (float)(degrees / 360);
}

static float noise_dbm(double bandwidth_hz, double noise_figure_db) {
  return THERMAL_NOISE_DBM_PER_HZ + to_db((float)bandwidth_hz) + (float)noise_figure_db;
}

// TR 36.814's pattern has the form of the element, with values of its own.
static SectorSettings with_tr36814_element(SectorSettings settings) {
  settings.element_gain_dbi = settings.tr36814_gain_dbi;
  settings.horizontal_beamwidth_deg = settings.tr36814_horizontal_beamwidth_deg;
  settings.vertical_beamwidth_deg = settings.tr36814_vertical_beamwidth_deg;
  settings.front_to_back_db = settings.tr36814_front_to_back_db;
  settings.side_lobe_db = settings.tr36814_side_lobe_db;
  return settings;
}

Antenna build_antenna(const SectorSettings *given, const Pattern *patterns, double floor_db) {
  SectorSettings shaped = antenna_kind(given) == ANTENNA_TR36814 ? with_tr36814_element(*given) : *given;
  shaped.element_gain_dbi = (float)shaped.element_gain_dbi; // the floor counts from the gain as it is held
  const SectorSettings *settings = &shaped;
  return (Antenna){
      .kind = antenna_kind(settings),
      .pattern = settings->pattern,
      .floor_dbi = isnan(floor_db) ? -INFINITY : (float)peak_gain_dbi(settings, patterns) - (float)floor_db,
      .rotation = settings->pattern_rotation == CLOCKWISE ? 1.0f : -1.0f,
      .sin_azimuth = sin_turns(turns_of(settings->azimuth_deg + settings->true_north_deg)),
      .cos_azimuth = cos_turns(turns_of(settings->azimuth_deg + settings->true_north_deg)),
      .sin_mechanical_tilt = sin_turns(turns_of(settings->mechanical_tilt_deg)),
      .cos_mechanical_tilt = cos_turns(turns_of(settings->mechanical_tilt_deg)),
      .sin_electrical_tilt = sin_turns(turns_of(settings->electrical_tilt_deg)),
      .electrical_tilt_deg = (float)settings->electrical_tilt_deg,
      .elements = (float)settings->elements,
      .spacing_wavelengths = (float)settings->element_spacing_wavelengths,
      .element_gain_dbi = (float)settings->element_gain_dbi,
      .front_to_back_db = (float)settings->front_to_back_db,
      .side_lobe_db = (float)settings->side_lobe_db,
      .horizontal_db_per_deg2 =
          (float)(12 / (settings->horizontal_beamwidth_deg * settings->horizontal_beamwidth_deg)),
      .vertical_db_per_deg2 =
          (float)(12 / (settings->vertical_beamwidth_deg * settings->vertical_beamwidth_deg)),
  };
}

static bool build_sectors(LargeScale *model, const Network *network, Error *error) {
  const Layout *layout = &network->layout;
  Sector *sectors = allocate(layout->sector_count, sizeof *sectors, error);
  for (uint32_t s = 0; sectors && s < layout->sector_count; s++) {
    const SectorSettings *settings = &layout->sectors[s];
    uint32_t site = (uint32_t)settings->site;
    float height_m = (float)settings->height_m;
    sectors[s] = (Sector){
        .position = {layout->sites[site].x_m, layout->sites[site].y_m, height_m},
        .site = site,
        .same_position = s > 0 && sectors[s - 1].site == site && sectors[s - 1].position.height_m == height_m,
        .activity = 1.0f,
        .reuse_group = (uint8_t)settings->reuse_group,
        .rb_noise_dbm = noise_dbm(network->rb_hz, settings->noise_figure_db),
        .switched_off = settings->state == SWITCHED_OFF,
        .selection_bias_db = (float)settings->selection_bias_db,
        .p0_offset_db = (float)settings->p0_offset_db,
        .power_dbm = (float)settings->power_dbm,
        .feeder_loss_db = (float)settings->feeder_loss_db,
        .antenna = build_antenna(settings, layout->patterns, network->scenario.tuning.pattern_floor_db),
    };
  }
  model->sectors = sectors;
  model->patterns = layout->patterns;
  model->sector_count = layout->sector_count;
  return sectors != NULL;
}

Propagation build_propagation(const Scenario *scenario, PathModel model) {
  const PropagationSettings *settings = &scenario->propagation;
  float frequency_ghz = (float)scenario->carrier.frequency_ghz,
        reference_m = (float)settings->reference_distance_m;
  PropagationModel traits = propagation_models[model];
  float sigma_db = (float)settings->shadowing_sigma_db,
        correlation_m = (float)settings->shadowing_correlation_m;
  if (traits.sigma_from_key)
    traits.sigma_db = (ByLinkState){sigma_db, sigma_db, sigma_db};
  if (!isnan(correlation_m))
    traits.correlation_m = (ByLinkState){correlation_m, correlation_m, correlation_m};
  return (Propagation){
      .model = model,
      .traits = traits,
      .los = traits.los == LOS_RANDOM ? (LosRule)settings->los : traits.los,
      .office = (OfficeKind)settings->office,
      .environment = (Environment)settings->environment,
      .shadowing = settings->shadowing && (traits.sigma_from_key || traits.sigma_db.nlos > 0),
      .frequency_ghz = frequency_ghz,
      .log10_frequency = strict_log10(frequency_ghz),
      .building_height_m = (float)settings->building_height_m,
      .street_width_m = (float)settings->street_width_m,
      .exponent = (float)settings->exponent,
      .reference_distance_m = reference_m,
      .reference_loss_db = isnan(settings->reference_loss_db)
                               ? free_space_loss_db(strict_log10(reference_m), strict_log10(frequency_ghz))
                               : (float)settings->reference_loss_db,

  };
}

// The spectrum of exp(-r) in the plane has 1 - 1 / sqrt(1 + k^2) of its power below wavenumber k. The waves
// take equal shares of it, and the golden angle spreads their directions.
static FieldWave *build_waves(Error *error) {
  FieldWave *waves = allocate(FIELD_WAVES, sizeof *waves, error);
  for (uint32_t i = 0; waves && i < FIELD_WAVES; i++) {
    double above = 1 - (i + 0.5) / FIELD_WAVES,
           length = sqrt(1 / (above * above) - 1) / (2 * PI) * FIELD_UNITS;
    float direction = (float)fmod(i * 0.381966011250105, 1);
    Words words = draw(0, DRAW_FIELD, 0, 0, i);
    waves[i] = (FieldWave){(uint32_t)(int32_t)(length * cos_turns(direction)),
                           (uint32_t)(int32_t)(length * sin_turns(direction)), words.a | 1, words.b | 1};
  }
  return waves;
}

static bool build_correlation(Correlation *correlation, const Scenario *scenario, Error *error) {
  const PropagationSettings *settings = &scenario->propagation;
  *correlation = (Correlation){NULL, (float)sqrt(1 - settings->site_correlation),
                               (float)sqrt(settings->site_correlation), has_clusters(scenario)};
  return !settings->spatial_correlation || (correlation->waves = build_waves(error));
}

// TR 38.901 Tables 7.4.3-1 and 7.4.3-2: a wall is part glass and part concrete.
static float wall_loss_db(float glass_share, float glass_db, float frequency_ghz) {
  float concrete_db = 5.0f + 4.0f * frequency_ghz;
  return 5.0f - to_db(glass_share * from_db(-glass_db) + (1.0f - glass_share) * from_db(-concrete_db));
}

static bool list_positions(Placement *placement, const List *positions, const Layout *layout, Error *error) {
  Position *listed = allocate(positions->count, sizeof *listed, error);
  const PositionSettings *given = positions->items;
  for (size_t i = 0; listed && i < positions->count; i++) {
    Point point = local_point(layout, given[i].x_m, given[i].y_m);
    listed[i] = (Position){point.x_m, point.y_m, (float)given[i].height_m};
  }
  placement->listed = listed;
  return listed != NULL;
}

// Tries points as placement would, and stops as soon as enough of them are free.
bool placement_has_room(const Placement *placement) {
  enum { TRIALS = 2000 };
  int free_points = 0;
  for (uint32_t trial = 0; trial < TRIALS && free_points < MIN_FREE_AREA_SHARE * TRIALS; trial++) {
    Words words = draw(0, DRAW_POSITION, 0, 0, trial);
    free_points += placement->density.starts
                       ? may_stand_at(placement, point_by_density(&placement->density, words))
                       : is_clear_of_all_sites(placement, point_in_box(placement, words));
  }
  return free_points >= MIN_FREE_AREA_SHARE * TRIALS;
}

static bool build_placement(Placement *placement, const Scenario *scenario, const Layout *layout,
                            Error *error) {
  const UeSettings *ue = &scenario->ue;
  const PropagationModel *model = &propagation_models[scenario->propagation.model];
  float frequency_ghz = (float)scenario->carrier.frequency_ghz;
  float coated_glass_db =
      scenario->propagation.release == 19 ? 25.4f + 0.11f * frequency_ghz : 23.0f + 0.3f * frequency_ghz;
  bool hexagons = scenario->layout.type == LAYOUT_HEX;
  Area area = layout->area;
  if (scenario->layout.type >= LAYOUT_LIST &&
      !chosen_area(&area, layout, scenario, "ue", &ue->area_m, &ue->area_deg, error))
    return false;
  Point low = local_point(layout, area.west_m, area.south_m),
        high = local_point(layout, area.east_m, area.north_m);
  *placement = (Placement){
      .kind = ue->positions.count ? PLACE_AS_LISTED
              : hexagons          ? PLACE_IN_HEXAGONS
                                  : PLACE_IN_BOX,
      .site_count = hexagons ? layout->cell_count : layout->own_sites,
      .sites = hexagons ? layout->cells : layout->sites,
      .hexagon_radius_m = (float)(scenario->layout.site_distance_m / sqrt(3)),
      .box_corner = low,
      .box_size = {high.x_m - low.x_m, high.y_m - low.y_m},
      .min_distance_m = (float)ue->min_distance_m,
      .height_m = (float)ue->height_m,
      .indoor_fraction = (float)ue->indoor_fraction,
      .high_loss_fraction = (float)ue->high_loss_fraction,
      .car_fraction = (float)ue->car_fraction,
      .has_floors = model->has_floors && ue->floors,
      .max_indoor_distance_m = model->max_indoor_distance_m,
      .low_loss_wall_db = wall_loss_db(0.3f, 2.0f + 0.2f * frequency_ghz, frequency_ghz),
      .high_loss_wall_db = wall_loss_db(0.7f, coated_glass_db, frequency_ghz),
  };
  if (placement->kind == PLACE_AS_LISTED && !list_positions(placement, &ue->positions, layout, error))
    return false;
  bool is_unused = has_second_list(scenario) ? ue->positions.count != 0 : !drops_ues(scenario);
  return hexagons || is_unused || placement_has_room(placement) ||
         refuse_key(scenario, "ue.min_distance_m", error,
                    "leaves less than %g%% of the area free for UEs (x from %g to %g m, y from %g to %g m). "
                    "Make it smaller, or the area larger.",
                    100 * MIN_FREE_AREA_SHARE, area.west_m, area.east_m, area.south_m, area.north_m);
}

static float zero_if_absent(double value) {
  return isnan(value) ? 0.0f : (float)value;
}

Tuning build_tuning(const TuningSettings *settings) {
  return (Tuning){zero_if_absent(settings->offset_db), zero_if_absent(settings->slope_db)};
}

bool large_scale_build(LargeScale *model, const Network *network, const Grid *grid, Error *error) {
  Scenario seen = network->scenario;
  if (grid && seen.carrier.downlink_ghz > 0) // a map shows the downlink
    seen.carrier.frequency_ghz = seen.carrier.downlink_ghz;
  const Scenario *scenario = &seen;
  const Layout *layout = &network->layout;
  *model = (LargeScale){
      .seed = (uint64_t)scenario->seed,
      .wrap_around = scenario->layout.type == LAYOUT_HEX && scenario->layout.wrap_around,
      .propagation = build_propagation(scenario, (PathModel)scenario->propagation.model),
      .min_coupling_loss_db = isnan(scenario->propagation.min_coupling_loss_db)
                                  ? -INFINITY
                                  : (float)scenario->propagation.min_coupling_loss_db,
      .tuning = build_tuning(&scenario->tuning),
      .noise_dbm = noise_dbm(network->rbs * network->rb_hz, scenario->ue.noise_figure_db),
      .uplink = scenario->direction == UPLINK && !grid,
      .subcarriers_db = to_db((float)(SUBCARRIERS_PER_RB * network->rbs)),
      .server_margin_db = (float)scenario->map.server_margin_db,
  };
  hex_wrap_shifts(&scenario->layout, model->wrap_shifts);
  bool built = check_terrain_covers(&network->terrain, layout, scenario, grid, error) &&
               build_sectors(model, network, error) && build_terrain(model, network, error) &&
               build_correlation(&model->correlation, scenario, error) &&
               build_placement(&model->placement, scenario, layout, error) &&
               (grid || build_density(&model->placement, network, error)) &&
               couple_aggressors(model, network, error);
  if (grid) {
    model->placement.kind = PLACE_ON_GRID;
    model->placement.grid = *grid;
    model->placement.grid.west_m -= layout->origin.x_m;
    model->placement.grid.south_m -= layout->origin.y_m;
    model->aggressors.first_ue = model->aggressors.first_external_ue = UINT32_MAX;
  }
  return built;
}

void large_scale_free(LargeScale *model) {
  free((void *)model->sectors);
  free((void *)model->correlation.waves);
  free((void *)model->placement.listed);
  free((void *)model->placement.density.starts);
  free((void *)model->terrain.masts);
  free((void *)model->terrain.class_loss_db);
}
