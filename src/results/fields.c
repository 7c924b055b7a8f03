#include "results/fields.h"

#include <stdlib.h>

#define COUNTS(owner, bin, name) TYPE_INT64, {AXIS_DROP, owner, bin}, FROM_MAC, offsetof(Results, mac.name)
#define RASTER(name) {AXIS_Y, AXIS_X}, FROM_DROP, offsetof(Results, drop.name), HAS_RASTERS
#define NETWORK(name) {AXIS_SECTOR}, FROM_NETWORK, offsetof(SectorSettings, name)
#define UE(name) {AXIS_DROP, AXIS_UE}, FROM_DROP, offsetof(Results, drop.name)
#define LINK(name) {AXIS_DROP, AXIS_UE, AXIS_SECTOR}, FROM_DROP, offsetof(Results, drop.name), HAS_LINKS
#define RAYS(name) UE(name), HAS_DROPS | HAS_CLUSTERS
#define CHANNELS(name, ...)                                                                                  \
  {AXIS_DROP, AXIS_SLOT, __VA_ARGS__}, FROM_SLOTS, offsetof(Results, samples.name), HAS_CHANNELS
#define UE_TOTAL(name) {AXIS_DROP, AXIS_UE}, FROM_TOTALS, offsetof(DropTotals, name)
#define SECTOR_TOTAL(name) {AXIS_DROP, AXIS_SECTOR}, FROM_TOTALS, offsetof(DropTotals, name)

// clang-format off
const Field fields[] = {
  {"/sector/x_m", "m", "position, east", TYPE_FLOAT, NETWORK(x_m), HAS_NEAR_ORIGIN},
  {"/sector/y_m", "m", "position, north", TYPE_FLOAT, NETWORK(y_m), HAS_NEAR_ORIGIN},
  {"/sector/x_m", "m", "position, east", TYPE_DOUBLE, NETWORK(x_m), HAS_FAR_ORIGIN},
  {"/sector/y_m", "m", "position, north", TYPE_DOUBLE, NETWORK(y_m), HAS_FAR_ORIGIN},
  {"/sector/latitude_deg", "degree", "latitude, WGS 84", TYPE_DOUBLE, NETWORK(latitude_deg), HAS_COORDINATES},
  {"/sector/longitude_deg", "degree", "longitude, WGS 84", TYPE_DOUBLE, NETWORK(longitude_deg), HAS_COORDINATES},
  {"/sector/height_m", "m", "antenna height", TYPE_FLOAT, NETWORK(height_m), 0},
  {"/sector/ground_m", "m", "ground above sea level", TYPE_FLOAT, NETWORK(ground_m), HAS_GROUND},
  {"/sector/azimuth_deg", "degree", "boresight, clockwise from north", TYPE_FLOAT, NETWORK(azimuth_deg), 0},
  {"/sector/power_dbm", "dBm", "total transmit power", TYPE_FLOAT, NETWORK(power_dbm), 0},
  {"/sector/feeder_loss_db", "dB", "feeder loss", TYPE_FLOAT, NETWORK(feeder_loss_db), 0},
  {"/sector/electrical_tilt_deg", "degree", "electrical downtilt", TYPE_FLOAT, NETWORK(electrical_tilt_deg), 0},
  {"/sector/mechanical_tilt_deg", "degree", "mechanical downtilt", TYPE_FLOAT, NETWORK(mechanical_tilt_deg), 0},
  {"/sector/site", "1", "site index", TYPE_INT32, NETWORK(site), 0},
  {"/sector/reuse_group", "1", "third of the band under frequency reuse", TYPE_INT32, NETWORK(reuse_group), HAS_MAC},
  {"/sector/ue_count", "1", "attached UEs", TYPE_INT32, SECTOR_TOTAL(sector_ues), HAS_DROPS},
  {"/sector/interference_db", "dB", "mean interference over signal at the sector's UEs", TYPE_FLOAT,
   {AXIS_SECTOR, AXIS_INTERFERER}, FROM_RUN, 0, HAS_MATRIX},

  {"/map/best_server", "1", "strongest sector", TYPE_INT32, RASTER(best_server)},
  {"/map/rsrp_dbm", "dBm", "RSRP", TYPE_FLOAT, RASTER(rsrp_dbm)},
  {"/map/sinr_db", "dB", "SINR", TYPE_FLOAT, RASTER(map_sinr_db)},
  {"/map/servers", "1", "sectors within the margin of the strongest", TYPE_INT32, RASTER(servers)},
  {"/map/ground_m", "m", "ground above sea level", TYPE_FLOAT, RASTER(ground_m) | HAS_GROUND},

  {"/ue/x_m", "m", "position, east", TYPE_FLOAT, UE(x_m), HAS_DROPS | HAS_NEAR_ORIGIN},
  {"/ue/y_m", "m", "position, north", TYPE_FLOAT, UE(y_m), HAS_DROPS | HAS_NEAR_ORIGIN},
  {"/ue/x_m", "m", "position, east", TYPE_DOUBLE, UE(far_x_m), HAS_DROPS | HAS_FAR_ORIGIN},
  {"/ue/y_m", "m", "position, north", TYPE_DOUBLE, UE(far_y_m), HAS_DROPS | HAS_FAR_ORIGIN},
  {"/ue/height_m", "m", "height above the ground", TYPE_FLOAT, UE(height_m), HAS_DROPS},
  {"/ue/ground_m", "m", "ground above sea level", TYPE_FLOAT, UE(ground_m), HAS_DROPS | HAS_GROUND},
  {"/ue/heading_deg", "degree", "direction of motion, clockwise from north", TYPE_FLOAT, UE(heading_deg), HAS_DROPS},
  {"/ue/indoor", "1", "1 if indoors", TYPE_BYTE, UE(indoor), HAS_DROPS},
  {"/ue/high_loss", "1", "1 if in a high-loss building", TYPE_BYTE, UE(high_loss), HAS_DROPS},
  {"/ue/in_car", "1", "1 if in a car", TYPE_BYTE, UE(in_car), HAS_DROPS | HAS_CARS},
  {"/ue/indoor_distance_m", "m", "distance from the outer wall", TYPE_FLOAT, UE(indoor_distance_m), HAS_DROPS},
  {"/ue/penetration_loss_db", "dB", "outdoor-to-indoor loss", TYPE_FLOAT, UE(penetration_loss_db), HAS_DROPS},
  {"/ue/serving_sector", "1", "serving sector", TYPE_INT32, UE(serving_sector), HAS_DROPS},
  {"/ue/coupling_loss_db", "dB", "coupling loss", TYPE_FLOAT, UE(coupling_loss_db), HAS_DROPS},
  {"/ue/geometry_db", "dB", "geometry", TYPE_FLOAT, UE(geometry_db), HAS_DROPS},
  {"/ue/sir_db", "dB", "SIR", TYPE_FLOAT, UE(sir_db), HAS_DROPS},
  {"/ue/panel_azimuth_deg", "degree", "panel's boresight, clockwise from north", TYPE_FLOAT, RAYS(panel_azimuth_deg)},
  {"/ue/delay_spread_ns", "ns", "delay spread", TYPE_FLOAT, RAYS(delay_spread_ns)},
  {"/ue/asd_deg", "degree", "azimuth spread of departure", TYPE_FLOAT, RAYS(asd_deg)},
  {"/ue/asa_deg", "degree", "azimuth spread of arrival", TYPE_FLOAT, RAYS(asa_deg)},
  {"/ue/zsd_deg", "degree", "zenith spread of departure", TYPE_FLOAT, RAYS(zsd_deg)},
  {"/ue/zsa_deg", "degree", "zenith spread of arrival", TYPE_FLOAT, RAYS(zsa_deg)},
  {"/ue/singular_values_db", "dB", "singular values", TYPE_FLOAT, {AXIS_DROP, AXIS_UE, AXIS_INDEX}, FROM_DROP,
   offsetof(Results, drop.singular_values_db), HAS_DROPS | HAS_CLUSTERS},
  {"/ue/beam", "1", "beam that it attached by", TYPE_INT32, RAYS(beam) | HAS_BEAMS},
  {"/ue/beam_gain_db", "dB", "that beam's gain over port 0", TYPE_FLOAT, RAYS(beam_gain_db) | HAS_BEAMS},
  {"/ue/inr_db", "dB", "aggressors over noise", TYPE_FLOAT, UE(inr_db), HAS_DOWNLINK | HAS_AGGRESSORS},
  {"/link/path_loss_db", "dB", "path loss, without wall or shadowing", TYPE_FLOAT, LINK(link_path_loss_db)},
  {"/link/shadowing_db", "dB", "shadowing loss", TYPE_FLOAT, LINK(link_shadowing_db)},
  {"/link/antenna_gain_db", "dB", "sector antenna gain", TYPE_FLOAT, LINK(link_antenna_gain_db)},
  {"/link/coupling_loss_db", "dB", "coupling loss", TYPE_FLOAT, LINK(link_coupling_loss_db)},
  {"/link/environment_height_m", "m", "effective environment height", TYPE_FLOAT, LINK(link_environment_height_m)},
  {"/link/los", "1", "1 if line of sight", TYPE_BYTE, LINK(link_los)},

  {"/samples/channel", "1", "channel, with all losses", TYPE_COMPLEX,
   CHANNELS(channel, AXIS_UE, AXIS_SECTOR, AXIS_RB, AXIS_UE_PORT, AXIS_SECTOR_PORT)},
  {"/samples/precoder", "1", "precoder, with the power over the noise", TYPE_COMPLEX,
   CHANNELS(precoder, AXIS_SECTOR, AXIS_RB, AXIS_SECTOR_PORT, AXIS_LAYER) | HAS_DOWNLINK},
  {"/samples/ue_precoder", "mW^0.5", "UE's precoder, with the power", TYPE_COMPLEX,
   CHANNELS(precoder, AXIS_SECTOR, AXIS_RB, AXIS_UE_PORT, AXIS_LAYER) | HAS_UPLINK},
  {"/samples/layer_ue", "1", "UE of the layer, or -1", TYPE_INT32, CHANNELS(layer_ue, AXIS_SECTOR, AXIS_RB, AXIS_LAYER)},
  {"/samples/layer_sinr", "1", "linear SINR of the layer", TYPE_FLOAT, CHANNELS(layer_sinr, AXIS_SECTOR, AXIS_RB, AXIS_LAYER)},

#define GROUP ""
#define NEEDS(contents) (contents)
#include "results/slot_fields.inc"
#define GROUP UPLINK_GROUP
#define NEEDS(contents) OF_UPLINK(contents)
#include "results/slot_fields.inc"

  {"/receiver/inr_db", "dB", "aggregate interference over noise", TYPE_FLOAT, {AXIS_DROP, AXIS_SLOT, AXIS_VICTIM}, FROM_SLOTS,
   offsetof(Results, victim_inr_db), HAS_RECEIVERS | HAS_SLOTS},
  {"/receiver/inr_db", "dB", "aggregate interference over noise", TYPE_FLOAT, {AXIS_DROP, AXIS_VICTIM}, FROM_DROP,
   offsetof(Results, drop.snapshot_inr_db), HAS_SNAPSHOTS},
  {"/receiver/sector_share", "1", "sector's mean share of the aggregate", TYPE_FLOAT, {AXIS_VICTIM, AXIS_SECTOR}, FROM_RUN, 0, HAS_RECEIVERS},
  {"/receiver/exceedance_sector_share", "1", "sector's mean share of the aggregate above the criterion", TYPE_FLOAT,
   {AXIS_VICTIM, AXIS_SECTOR}, FROM_RUN, 0, HAS_RECEIVERS},

  {NULL, NULL, NULL, TYPE_INT32, UE(links_out_of_range), HAS_DROPS},
  {NULL, NULL, NULL, TYPE_INT32, UE(links_out_of_range), HAS_RASTERS},
  {NULL, NULL, NULL, TYPE_BIT_SUMS, {AXIS_RECEIVER}, FROM_SLOTS, offsetof(Results, bit_sums), HAS_FULL_LOAD},
  {NULL, NULL, NULL, TYPE_UE_COUNTERS, {AXIS_DROP, AXIS_UE}, FROM_MAC, offsetof(Results, mac.ue_counters), HAS_MAC},
  {NULL, NULL, NULL, TYPE_SECTOR_COUNTERS, {AXIS_DROP, AXIS_SECTOR}, FROM_MAC,
   offsetof(Results, mac.sector_counters), HAS_MAC},
};
// clang-format on

const size_t field_count = COUNT_OF(fields);

const Field *find_field(const char *path) {
  for (const Field *field = fields; field < fields + field_count; field++)
    if (field->path && strcmp(field->path, path) == 0)
      return field;
  return NULL;
}

const Field *uplink_field(const Field *field) {
  return find_field(textf(UPLINK_GROUP "%s", field->path).text);
}

// A pass fills the rows of its own direction. A sink then gives the uplink's their names.
static bool is_filled(const Field *field, const OutputSpec *spec, Stage stage) {
  return field->stage == stage && has(spec, field->needs) && field->needs < OF_UPLINK(1);
}

size_t type_size(ValueType type) {
  static const size_t sizes[] = {[TYPE_FLOAT] = 4,
                                 [TYPE_DOUBLE] = 8,
                                 [TYPE_INT32] = 4,
                                 [TYPE_INT64] = 8,
                                 [TYPE_BYTE] = 1,
                                 [TYPE_COMPLEX] = sizeof(Complex),
                                 [TYPE_BIT_SUMS] = sizeof(BitSums),
                                 [TYPE_UE_COUNTERS] = sizeof(UeCounters),
                                 [TYPE_SECTOR_COUNTERS] = sizeof(SectorCounters)};
  return sizes[type];
}

const char *axis_name(Axis axis) {
  static const char *const names[] = {[AXIS_DROP] = "drop",
                                      [AXIS_SLOT] = "slot",
                                      [AXIS_UE] = "ue",
                                      [AXIS_SECTOR] = "sector",
                                      [AXIS_RB] = "rb",
                                      [AXIS_SINR] = "sinr_db",
                                      [AXIS_MCS] = "mcs",
                                      [AXIS_INTERFERER] = "interferer",
                                      [AXIS_INDEX] = "index",
                                      [AXIS_UE_PORT] = "ue_port",
                                      [AXIS_SECTOR_PORT] = "sector_port",
                                      [AXIS_LAYER] = "layer",
                                      [AXIS_LINK] = "link",
                                      [AXIS_Y] = "y",
                                      [AXIS_X] = "x",
                                      [AXIS_VICTIM] = "receiver"};
  return names[axis];
}

Slab field_slab(const Field *field, const OutputSpec *spec, const Batch *batch) {
  uint32_t columns = has(spec, HAS_RASTERS) ? spec->grid.columns : 1; // a map's batches are whole rows
  const size_t starts[AXIS_RECEIVER + 1] = {[AXIS_Y] = batch->first_ue / columns,
                                            [AXIS_DROP] = batch->first_drop,
                                            [AXIS_SLOT] = batch->first_slot -
                                                          min_u32(batch->first_slot, spec->warmup_slots),
                                            [AXIS_UE] = batch->first_ue};
  const size_t counts[] = {
      [AXIS_DROP] = batch->drops,
      [AXIS_SLOT] = batch->slots,
      [AXIS_UE] = batch->ues,
      [AXIS_SECTOR] = spec->sectors - (field->needs & HAS_LINKS ? spec->unlinked_sectors : 0),
      [AXIS_RB] = spec->rbs,
      [AXIS_INTERFERER] = spec->sectors,
      [AXIS_INDEX] = min_u32(spec->ue_ports, spec->sector_ports),
      [AXIS_UE_PORT] = spec->ue_ports,
      [AXIS_SECTOR_PORT] = spec->sector_ports,
      [AXIS_LAYER] = spec->layers,
      [AXIS_LINK] = faded_links(spec),
      [AXIS_Y] = batch->ues / columns,
      [AXIS_X] = columns,
      [AXIS_SINR] = SINR_BINS,
      [AXIS_MCS] = field->needs < OF_UPLINK(1) ? spec->mcs_count : spec->uplink.mcs_count,
      [AXIS_VICTIM] = spec->receivers,
      [AXIS_RECEIVER] = (size_t)batch_tiles(batch) * TILE_UES};
  Slab slab = {.values = 1};
  for (; slab.rank < MAX_RANK && field->axes[slab.rank] != AXIS_NONE; slab.rank++) {
    slab.start[slab.rank] = starts[field->axes[slab.rank]];
    slab.count[slab.rank] = counts[field->axes[slab.rank]];
    slab.values *= slab.count[slab.rank];
  }
  return slab;
}

size_t place_in_slab(const Slab *outer, const Slab *inner, size_t index) {
  size_t place = 0, step = 1;
  for (int axis = inner->rank - 1; axis >= 0; axis--) {
    place += (inner->start[axis] - outer->start[axis] + index % inner->count[axis]) * step;
    index /= inner->count[axis];
    step *= outer->count[axis];
  }
  return place;
}

double stored_bytes(const OutputSpec *spec) {
  Batch whole = whole_batch(spec);
  double bytes = 0;
  for (const Field *field = fields; field < fields + field_count; field++)
    if (field->path && has(spec, field->needs))
      bytes += (double)field_slab(field, spec, &whole).values * (double)type_size(field->type);
  return bytes;
}

size_t place_fields(const OutputSpec *spec, const Batch *batch, Stage stage, char *memory, void *arrays) {
  size_t used = 0;
  for (const Field *field = fields; field < fields + field_count; field++) {
    if (!is_filled(field, spec, stage))
      continue;
    if (arrays) {
      void *array = memory + used;
      memcpy((char *)arrays + field->offset, &array, sizeof array);
    }
    used += (field_slab(field, spec, batch).values * type_size(field->type) + 15) / 16 * 16;
  }
  return used;
}

bool write_fields(const OutputSpec *spec, const Batch *batch, Stage stage, const void *arrays,
                  const Sink *sink, Error *error) {
  for (const Field *field = fields; field < fields + field_count; field++) {
    if (!field->path || !is_filled(field, spec, stage))
      continue;
    const void *values;
    memcpy(&values, (const char *)arrays + field->offset, sizeof values);
    Slab slab = field_slab(field, spec, batch);
    if (!sink->write(sink->context, field, &slab, values, error))
      return false;
  }
  return true;
}

bool write_network(const Layout *layout, const OutputSpec *spec, const Sink *sink, Error *error) {
  void *column = allocate(spec->sectors, sizeof(double), error);
  Batch whole = whole_batch(spec);
  bool written = column != NULL;
  for (const Field *field = fields; written && field < fields + field_count; field++) {
    if (field->stage != FROM_NETWORK || !has(spec, field->needs))
      continue;
    for (uint32_t s = 0; s < spec->sectors; s++) {
      const void *setting = (const char *)&layout->sectors[s] + field->offset;
      if (field->type == TYPE_FLOAT)
        ((float *)column)[s] = (float)*(const double *)setting;
      else if (field->type == TYPE_DOUBLE)
        ((double *)column)[s] = *(const double *)setting;
      else
        ((int32_t *)column)[s] = (int32_t) * (const int64_t *)setting;
    }
    Slab slab = field_slab(field, spec, &whole);
    written = sink->write(sink->context, field, &slab, column, error);
  }
  free(column);
  return written;
}
