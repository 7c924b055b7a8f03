#include "drop/search_space.h"

#include "drop/large_scale.h"

#include <fnmatch.h>
#include <stdlib.h>

#define SAME_VALUE 1e-6
#define DEFAULT_MAX_TILT_DEG 15.0

const char *const parameter_keys[PARAMETERS] = {"electrical_tilt_deg", "mechanical_tilt_deg", "azimuth_deg",
                                                "power_dbm"};
static const char *const range_keys[PARAMETERS] = {"optimise.electrical_tilt_deg",
                                                   "optimise.mechanical_tilt_deg",
                                                   "optimise.azimuth_change_deg", "optimise.power_change_db"};

typedef struct {
  bool given;
  double low, high, step;
} Range;

typedef struct {
  SearchSpace *space;
  const Network *network;
  Range ranges[PARAMETERS];
  size_t capacity;
  uint32_t untiltable, first_untiltable;
} Builder;

// One parameter of one sector, in ascending order.
typedef struct {
  uint32_t count;
  double values[MAX_PARAMETER_VALUES + 1];
  uint32_t patterns[MAX_PARAMETER_VALUES + 1];
} Values;

static bool read_ranges(Builder *builder, Error *error) {
  const Scenario *scenario = &builder->network->scenario;
  const OptimiseSettings *settings = &scenario->optimise;
  const List *lists[PARAMETERS] = {&settings->electrical_tilt_deg, &settings->mechanical_tilt_deg,
                                   &settings->azimuth_change_deg, &settings->power_change_db};
  double steps[PARAMETERS] = {settings->tilt_step_deg, settings->tilt_step_deg, settings->azimuth_step_deg,
                              settings->power_step_db};
  bool any = false;
  for (int p = 0; p < PARAMETERS; p++) {
    const double *ends = lists[p]->items;
    if (!ends)
      continue;
    builder->ranges[p] = (Range){any = true, ends[0], ends[1], steps[p]};
    if (ends[0] > ends[1])
      return refuse_key(scenario, range_keys[p], error, "is empty: it must be [least, most].");
  }
  if (!any)
    builder->ranges[ELECTRICAL_TILT] = (Range){true, 0, DEFAULT_MAX_TILT_DEG, steps[ELECTRICAL_TILT]};
  return true;
}

// A file's pattern goes by the tilt that picks it, from which its cut's peak may differ.
static double present_value(const Layout *layout, const SectorSettings *sector, uint32_t parameter) {
  if (parameter == ELECTRICAL_TILT && antenna_kind(sector) == ANTENNA_PATTERN && layout->pattern_tilts)
    return layout->pattern_tilts[sector->pattern].tilt_deg;
  return (double[]){sector->electrical_tilt_deg, sector->mechanical_tilt_deg, sector->azimuth_deg,
                    sector->power_dbm}[parameter];
}

static double within_turn(double degrees) {
  return degrees - 360 * floor(degrees / 360);
}

// The sector's own limits narrow the range. Those of an azimuth are an arc, clockwise from the first.
static Range range_for(const Builder *builder, const SectorSettings *sector, uint32_t parameter) {
  Range range = builder->ranges[parameter];
  double present = present_value(&builder->network->layout, sector, parameter),
         shift = parameter >= AZIMUTH ? present : 0;
  double low = (double[]){sector->min_electrical_tilt_deg, sector->min_mechanical_tilt_deg,
                          sector->min_azimuth_deg, sector->min_power_dbm}[parameter];
  double high = (double[]){sector->max_electrical_tilt_deg, sector->max_mechanical_tilt_deg,
                           sector->max_azimuth_deg, sector->max_power_dbm}[parameter];
  if (parameter == AZIMUTH) {
    double span = isnan(low) || isnan(high) ? 0 : high - low >= 360 ? INFINITY : within_turn(high - low);
    double middle = isnan(low) ? high : low + span / 2;
    middle = present + within_turn(middle - present + 180) - 180;
    low = isnan(low) ? NAN : middle - span / 2;
    high = isnan(high) ? NAN : middle + span / 2;
  }
  double least = -INFINITY, most = INFINITY;
  if (parameter != AZIMUTH)
    sector_key_range(parameter_keys[parameter], &least, &most);
  range.low = fmax(fmax(range.low + shift, low), least);
  range.high = fmin(fmin(range.high + shift, high), most);
  return range;
}

static bool has_effect(const Layout *layout, const SectorSettings *sector, uint32_t parameter) {
  AntennaKind kind = antenna_kind(sector);
  if (parameter != ELECTRICAL_TILT)
    return parameter == POWER_LEVEL || kind != ANTENNA_ISOTROPIC;
  return kind == ANTENNA_TR36814 || (kind == ANTENNA_3GPP && sector->elements > 1) ||
         (kind == ANTENNA_PATTERN && layout->pattern_tilts &&
          layout->pattern_tilts[sector->pattern].next != sector->pattern);
}

static void insert_value(Values *list, double value, uint32_t pattern) {
  uint32_t at = list->count++;
  for (; at > 0 && list->values[at - 1] > value; at--) {
    list->values[at] = list->values[at - 1];
    list->patterns[at] = list->patterns[at - 1];
  }
  list->values[at] = value;
  list->patterns[at] = pattern;
}

static bool is_within(Range range, double value) {
  return value >= range.low - SAME_VALUE && value <= range.high + SAME_VALUE;
}

// Those in the range other than the present one: a file's own tilts, or whole steps. Tilts count from the
// start of the range, and changes from the present value. False if they are too many.
static bool list_other_values(const Builder *builder, const SectorSettings *sector, uint32_t parameter,
                              Range range, Values *list) {
  const PatternTilt *tilts = builder->network->layout.pattern_tilts;
  double present = present_value(&builder->network->layout, sector, parameter),
         origin = parameter >= AZIMUTH ? present : builder->ranges[parameter].low;
  if (parameter == ELECTRICAL_TILT && antenna_kind(sector) == ANTENNA_PATTERN) {
    for (uint32_t p = tilts[sector->pattern].next; p != sector->pattern && list->count < MAX_PARAMETER_VALUES;
         p = tilts[p].next)
      if (is_within(range, tilts[p].tilt_deg))
        insert_value(list, tilts[p].tilt_deg, p);
  } else {
    for (int64_t steps = (int64_t)ceil((range.low - origin) / range.step - SAME_VALUE);
         list->count < MAX_PARAMETER_VALUES; steps++) {
      double value = round((origin + (double)steps * range.step) * 1e6) / 1e6;
      if (!is_within(range, value))
        break;
      if (fabs(value - present) > SAME_VALUE)
        insert_value(list, value, sector->pattern);
    }
  }
  return list->count < MAX_PARAMETER_VALUES;
}

static bool store_values(Builder *builder, const SectorSettings *sector, uint32_t parameter,
                         const Values *list, Error *error) {
  SearchSpace *space = builder->space;
  if (space->value_count + list->count > builder->capacity) {
    builder->capacity = 2 * builder->capacity + COUNT_OF(list->values);
    ParameterValue *values = realloc(space->values, builder->capacity * sizeof *values);
    space->values = values ? values : space->values;
    double *exact = realloc(space->exact_values, builder->capacity * sizeof *exact);
    space->exact_values = exact ? exact : space->exact_values;
    if (!values || !exact)
      return fail(error, "out of host memory");
  }
  for (uint32_t i = 0; i < list->count; i++) {
    double value = list->values[i];
    SectorSettings changed = *sector;
    changed.pattern = list->patterns[i];
    value =
        parameter == AZIMUTH && value != sector->azimuth_deg ? round(within_turn(value) * 1e6) / 1e6 : value;
    float turns = (float)((value + (parameter == AZIMUTH ? sector->true_north_deg : 0)) / 360);
    space->exact_values[space->value_count] = value;
    space->values[space->value_count++] =
        (ParameterValue){(float)value, sin_turns(turns), cos_turns(turns), changed.pattern,
                         build_antenna(&changed, builder->network->layout.patterns,
                                       builder->network->scenario.tuning.pattern_floor_db)
                             .floor_dbi};
  }
  return true;
}

// A value outside its range starts from the nearest one inside.
static bool add_parameter(Builder *builder, uint32_t index, uint32_t parameter, bool frozen, Error *error) {
  SearchSpace *space = builder->space;
  const Layout *layout = &builder->network->layout;
  const SectorSettings *sector = &layout->sectors[index];
  bool wanted = !frozen && builder->ranges[parameter].given,
       varies = wanted && has_effect(layout, sector, parameter);
  if (wanted && !varies && parameter == ELECTRICAL_TILT && !builder->untiltable++)
    builder->first_untiltable = index;
  Range range = range_for(builder, sector, parameter);
  double present = present_value(&builder->network->layout, sector, parameter);
  Values list = {0};
  if (varies && !list_other_values(builder, sector, parameter, range, &list))
    return refuse(error, "%s gives %s over %d values. Use a larger step, or a smaller range.",
                  range_keys[parameter], sector_label(layout, index).text, MAX_PARAMETER_VALUES - 1);
  bool allowed = !varies || is_within(range, present);
  if (!allowed && !list.count)
    return refuse(error,
                  "%s has no %s that lies within both %s and its own limits, on a step. Widen them, or name "
                  "it in optimise.frozen.",
                  sector_label(layout, index).text, parameter_keys[parameter], range_keys[parameter]);
  insert_value(&list, allowed ? present : INFINITY, sector->pattern);
  uint32_t original = 0, count = list.count - !allowed;
  list.values[list.count - 1] = allowed ? list.values[list.count - 1] : present;
  while (list.values[original] != present)
    original++;
  space->sectors[index].first_value[parameter] = space->value_count;
  space->sectors[index].value_count[parameter] = (uint8_t)count;
  space->original[index] = with_choice(space->original[index], parameter, original);
  space->start[index] = with_choice(space->start[index], parameter,
                                    allowed               ? original
                                    : present < range.low ? 0
                                                          : count - 1);
  return store_values(builder, sector, parameter, &list, error);
}

// Up to the first comma that no backslash escapes.
static size_t item_length(const char *text) {
  size_t length = 0;
  while (text[length] && text[length] != ',')
    length += text[length] == '\\' && text[length + 1] ? 2 : 1;
  return length;
}

// #3 is an index, and a sector without a name goes by its index.
static bool mark_frozen(const Network *network, bool *frozen, Error *error) {
  const Layout *layout = &network->layout;
  for (const char *rest = network->scenario.optimise.frozen; rest && *(rest += strspn(rest, ", "));) {
    size_t length = item_length(rest);
    while (rest[length - 1] == ' ')
      length--;
    ShortText pattern = textf("%.*s", (int)length, rest);
    Nearest nearest = nearest_to(pattern.text);
    bool found = false, is_index = *rest == '#' && length > 1 && strspn(rest + 1, "0123456789") == length - 1;
    for (uint32_t s = 0; s < layout->own_sectors; s++) {
      ShortText name = layout->sectors[s].name && !is_index ? sector_label(layout, s)
                                                            : textf("%s%u", is_index ? "#" : "", s);
      if (strcmp(pattern.text, name.text) == 0 || fnmatch(pattern.text, name.text, 0) == 0)
        found = frozen[s] = true;
    }
    if (!found && is_index)
      return refuse(error, "%s: optimise.frozen has the index %s, but indices go from 0 to %u.",
                    scenario_origin(&network->scenario, "optimise.frozen").text, pattern.text + 1,
                    layout->own_sectors - 1);
    for (uint32_t s = 0; !found && s < layout->own_sectors; s++)
      nearest_consider(&nearest, sector_label(layout, s).text, sector_label(layout, s).text);
    if (!found)
      return refuse(error, "%s: optimise.frozen has \"%s\", which is no sector's name.%s",
                    scenario_origin(&network->scenario, "optimise.frozen").text, pattern.text,
                    nearest_hint(&nearest).text);
    rest += length;
  }
  return true;
}

static bool add_sectors(Builder *builder, const bool *frozen, Error *error) {
  SearchSpace *space = builder->space;
  const Layout *layout = &builder->network->layout;
  for (uint32_t s = 0; s < space->sector_count; s++) {
    const SectorSettings *settings = &layout->sectors[s];
    SearchSector *sector = &space->sectors[s];
    Point site = layout->sites[settings->site];
    bool stays = frozen[s] || settings->state == SWITCHED_OFF ||
                 !scored_of(weights_at(space->area, site.x_m, site.y_m, 1));
    *sector = (SearchSector){.antenna = build_antenna(settings, layout->patterns, NAN),
                             .bias = from_db((float)settings->selection_bias_db),
                             .next_on_site = s};
    bool moves = false;
    for (uint32_t parameter = 0; parameter < PARAMETERS; parameter++) {
      if (!add_parameter(builder, s, parameter, stays, error))
        return false;
      moves |= sector->value_count[parameter] > 1;
    }
    sector->original = space->original[s];
    if (moves || space->start[s] != sector->original)
      space->movable[space->movable_count++] = s;
  }
  return true;
}

static bool check_freedom(const Builder *builder, const Callbacks *callbacks, Error *error) {
  SearchSpace *space = builder->space;
  const Scenario *scenario = &builder->network->scenario;
  const Layout *layout = &builder->network->layout;
  ShortText untiltable =
      textf("%s and %u more have no electrical tilt to change: an antenna file with one tilt, an isotropic "
            "antenna or a single element. Give optimise.mechanical_tilt_deg for those.",
            sector_label(layout, builder->first_untiltable).text, builder->untiltable - 1);
  if (!space->movable_count)
    return refuse(error, "no sector can change. %s",
                  builder->untiltable
                      ? untiltable.text
                      : "Each is frozen, off or outside the scored area, or has one value in each range.");
  if (builder->untiltable)
    warn(callbacks, "%s", untiltable.text);
  uint32_t example = 0;
  for (uint32_t s = space->sector_count; s-- > 0;)
    if (space->start[s] != space->original[s]) {
      space->required_changes++;
      example = s;
    }
  ShortText why =
      textf("%u sector%s must change to keep the ranges and angles, as %s must", space->required_changes,
            space->required_changes == 1 ? "" : "s", sector_label(layout, example).text);
  if (scenario->optimise.max_changes >= 0 && space->required_changes > scenario->optimise.max_changes)
    return refuse_key(scenario, "optimise.max_changes", error, "is too few: %s.", why.text);
  if (space->required_changes)
    warn(callbacks, "%s, whatever it gains.", why.text);
  return true;
}

bool search_space_build(SearchSpace *space, const Network *network, const Callbacks *callbacks,
                        Error *error) {
  const Layout *layout = &network->layout;
  const OptimiseSettings *settings = &network->scenario.optimise;
  uint32_t count = layout->own_sectors;
  *space = (SearchSpace){.sector_count = count,
                         .sectors = allocate(count, sizeof *space->sectors, error),
                         .original = allocate(count, sizeof(Setting), error),
                         .start = allocate(count, sizeof(Setting), error),
                         .movable = allocate(count, sizeof(uint32_t), error)};
  Builder builder = {.space = space, .network = network};
  Area area = {-INFINITY, -INFINITY, INFINITY, INFINITY};
  bool *frozen = allocate(count, sizeof *frozen, error);
  bool built = frozen && space->sectors && space->original && space->start && space->movable &&
               chosen_area(&area, layout, &network->scenario, "optimise", &settings->area_m,
                           &settings->area_deg, error);
  space->area = (ScoredArea){local_point(layout, area.west_m, area.south_m),
                             local_point(layout, area.east_m, area.north_m)};
  built = built && read_ranges(&builder, error) && mark_frozen(network, frozen, error) &&
          add_sectors(&builder, frozen, error) && separate_sectors(space, network, error) &&
          check_freedom(&builder, callbacks, error);
  free(frozen);
  return built;
}

void search_space_free(SearchSpace *space) {
  free(space->sectors);
  free(space->values);
  free(space->exact_values);
  free(space->original);
  free(space->start);
  free(space->movable);
}
