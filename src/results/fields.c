#include "results/fields.h"

#include <stdlib.h>

static bool has_slots(const Job *job) {
  return job->slots > 0;
}
static bool has_links(const Job *job) {
  return job->scenario.output.links;
}
static bool has_samples(const Job *job) {
  return job->scenario.output.samples && job->slots > 0;
}

static bool is_open_loop(const Job *job) {
  return job->slots > 0 && !job->mac.scheduled;
}
static bool has_matrix(const Job *job) {
  return job->has_matrix;
}
static bool has_coordinates(const Job *job) {
  return job->layout.projection.known;
}
static bool has_mac(const Job *job) {
  return job->mac.scheduled;
}
static bool has_uplink(const Job *job) {
  return job->mac.scheduled && job->mac.uplink;
}
static bool has_baseline(const Job *job) {
  return job->has_aggressors && job->slots > 0;
}
static bool has_ue_inr(const Job *job) {
  return job->has_aggressors && !job->mac.uplink;
}
static bool has_sector_inr(const Job *job) {
  return job->has_aggressors && has_uplink(job);
}
static bool has_mcs(const Job *job) {
  return job->mac.scheduled && job->mac.link.count;
}
static bool has_files(const Job *job) {
  return job->mac.scheduled && job->mac.traffic.kind == FTP;
}
static bool has_ue_sinr_counts(const Job *job) {
  return job->mac.ue_histograms;
}
static bool has_ue_mcs_counts(const Job *job) {
  return job->mac.ue_histograms && has_mcs(job);
}

#define COUNTS(owner, bin, name) TYPE_INT64, {AXIS_DROP, owner, bin}, FROM_MAC, offsetof(Results, name)
#define RASTER(name) {AXIS_Y, AXIS_X}, FROM_DROP, offsetof(Results, name), NULL
#define NETWORK(name) {AXIS_SECTOR}, FROM_NETWORK, offsetof(SectorSettings, name)
#define UE(name) {AXIS_DROP, AXIS_UE}, FROM_DROP, offsetof(Results, name)
#define LINK(name) {AXIS_DROP, AXIS_UE, AXIS_SECTOR}, FROM_DROP, offsetof(Results, name), has_links
#define UE_TOTAL(name) {AXIS_DROP, AXIS_UE}, FROM_TOTALS, offsetof(DropTotals, name)
#define SECTOR_TOTAL(name) {AXIS_DROP, AXIS_SECTOR}, FROM_TOTALS, offsetof(DropTotals, name)

// clang-format off
const Field fields[] = {
  {"/sector/x_m", "m", "position, east", TYPE_FLOAT, NETWORK(x_m), NULL},
  {"/sector/y_m", "m", "position, north", TYPE_FLOAT, NETWORK(y_m), NULL},
  {"/sector/latitude_deg", "degree", "latitude, WGS 84", TYPE_DOUBLE, NETWORK(latitude_deg), has_coordinates},
  {"/sector/longitude_deg", "degree", "longitude, WGS 84", TYPE_DOUBLE, NETWORK(longitude_deg), has_coordinates},
  {"/sector/height_m", "m", "antenna height", TYPE_FLOAT, NETWORK(height_m), NULL},
  {"/sector/azimuth_deg", "degree", "boresight, clockwise from north", TYPE_FLOAT, NETWORK(azimuth_deg), NULL},
  {"/sector/power_dbm", "dBm", "total transmit power", TYPE_FLOAT, NETWORK(power_dbm), NULL},
  {"/sector/feeder_loss_db", "dB", "feeder loss", TYPE_FLOAT, NETWORK(feeder_loss_db), NULL},
  {"/sector/electrical_tilt_deg", "degree", "electrical downtilt", TYPE_FLOAT, NETWORK(electrical_tilt_deg), NULL},
  {"/sector/mechanical_tilt_deg", "degree", "mechanical downtilt", TYPE_FLOAT, NETWORK(mechanical_tilt_deg), NULL},
  {"/sector/site", "1", "site index", TYPE_INT32, NETWORK(site), NULL},
  {"/sector/reuse_group", "1", "third of the band under frequency reuse", TYPE_INT32, NETWORK(reuse_group), has_mac},
  {"/sector/ue_count", "1", "attached UEs", TYPE_INT32, SECTOR_TOTAL(sector_ues), NULL},
  {"/sector/throughput_mbps", "Mbit/s", "sector throughput", TYPE_FLOAT, SECTOR_TOTAL(sector_throughput_mbps), has_slots},
  {"/sector/spectral_efficiency_bps_hz", "bit/s/Hz", "sector spectral efficiency", TYPE_FLOAT,
   SECTOR_TOTAL(sector_spectral_efficiency_bps_hz), has_slots},
  {"/sector/fairness", "1", "Jain's fairness of its UEs", TYPE_FLOAT, SECTOR_TOTAL(sector_fairness), has_slots},
  {"/sector/rb_use", "1", "share of RBs in use", TYPE_FLOAT, SECTOR_TOTAL(sector_rb_use), has_mac},
  {"/sector/bler", "1", "BLER of first transmissions", TYPE_FLOAT, SECTOR_TOTAL(sector_bler), has_mcs},
  {"/sector/iot_db", "dB", "interference over thermal", TYPE_FLOAT, SECTOR_TOTAL(sector_iot_db), has_uplink},
  {"/sector/inr_db", "dB", "aggressors over noise, sectors", TYPE_FLOAT, SECTOR_TOTAL(sector_inr_db), has_sector_inr},
  {"/sector/sinr_histogram", "1", "RBs by SINR", COUNTS(AXIS_SECTOR, AXIS_SINR, sector_sinr_counts), has_mac},
  {"/sector/mcs_histogram", "1", "blocks by MCS", COUNTS(AXIS_SECTOR, AXIS_MCS, sector_mcs_counts), has_mcs},

  {"/sector/interference_db", "dB", "mean interference over signal at the sector's UEs", TYPE_FLOAT,
   {AXIS_SECTOR, AXIS_INTERFERER}, FROM_RUN, 0, has_matrix},

  {"/map/best_server", "1", "strongest sector", TYPE_INT32, RASTER(best_server)},
  {"/map/rsrp_dbm", "dBm", "RSRP", TYPE_FLOAT, RASTER(rsrp_dbm)},
  {"/map/sinr_db", "dB", "SINR", TYPE_FLOAT, RASTER(map_sinr_db)},
  {"/map/servers", "1", "sectors within the margin of the strongest", TYPE_INT32, RASTER(servers)},

  {"/ue/x_m", "m", "position, east", TYPE_FLOAT, UE(x_m), NULL},
  {"/ue/y_m", "m", "position, north", TYPE_FLOAT, UE(y_m), NULL},
  {"/ue/height_m", "m", "height above the ground", TYPE_FLOAT, UE(height_m), NULL},
  {"/ue/heading_deg", "degree", "direction of motion, clockwise from north", TYPE_FLOAT, UE(heading_deg), NULL},
  {"/ue/indoor", "1", "1 if indoors", TYPE_BYTE, UE(indoor), NULL},
  {"/ue/high_loss", "1", "1 if in a high-loss building", TYPE_BYTE, UE(high_loss), NULL},
  {"/ue/indoor_distance_m", "m", "distance from the outer wall", TYPE_FLOAT, UE(indoor_distance_m), NULL},
  {"/ue/penetration_loss_db", "dB", "outdoor-to-indoor loss", TYPE_FLOAT, UE(penetration_loss_db), NULL},
  {"/ue/serving_sector", "1", "serving sector", TYPE_INT32, UE(serving_sector), NULL},
  {"/ue/coupling_loss_db", "dB", "coupling loss", TYPE_FLOAT, UE(coupling_loss_db), NULL},
  {"/ue/geometry_db", "dB", "geometry", TYPE_FLOAT, UE(geometry_db), NULL},
  {"/ue/sir_db", "dB", "SIR", TYPE_FLOAT, UE(sir_db), NULL},
  {"/ue/effective_sinr_db", "dB", "effective SINR", TYPE_FLOAT, UE_TOTAL(effective_sinr_db), has_slots},
  {"/ue/throughput_mbps", "Mbit/s", "throughput", TYPE_FLOAT, UE_TOTAL(throughput_mbps), has_slots},
  {"/ue/spectral_efficiency_bps_hz", "bit/s/Hz", "spectral efficiency", TYPE_FLOAT,
   UE_TOTAL(spectral_efficiency_bps_hz), has_slots},
  {"/ue/inr_db", "dB", "aggressors over noise", TYPE_FLOAT, UE(inr_db), has_ue_inr},
  {"/ue/baseline_effective_sinr_db", "dB", "effective SINR without aggressors", TYPE_FLOAT,
   {AXIS_DROP, AXIS_UE}, FROM_RUN, 0, has_baseline},
  {"/ue/baseline_throughput_mbps", "Mbit/s", "throughput without aggressors", TYPE_FLOAT,
   {AXIS_DROP, AXIS_UE}, FROM_RUN, 0, has_baseline},
  {"/ue/rb_share", "1", "share of its sector's RBs", TYPE_FLOAT, UE_TOTAL(rb_share), has_mac},
  {"/ue/outage", "1", "share of its RBs in outage", TYPE_FLOAT, UE_TOTAL(outage), has_mac},
  {"/ue/cell_edge", "1", "1 if reuse treats it as cell-edge", TYPE_BYTE, UE_TOTAL(cell_edge), has_mac},
  {"/ue/offered_bits", "bit", "bits offered", TYPE_INT64, UE_TOTAL(offered_bits), has_mac},
  {"/ue/delivered_bits", "bit", "bits delivered", TYPE_INT64, UE_TOTAL(delivered_bits), has_mac},
  {"/ue/queued_bits", "bit", "bits still queued or in HARQ", TYPE_INT64, UE_TOTAL(queued_bits), has_mac},
  {"/ue/dropped_bits", "bit", "bits dropped", TYPE_INT64, UE_TOTAL(dropped_bits), has_mac},
  {"/ue/tx_power_dbm", "dBm", "transmit power", TYPE_FLOAT, UE_TOTAL(tx_power_dbm), has_uplink},
  {"/ue/blocks", "1", "first transmissions, not in outage", TYPE_INT64, UE_TOTAL(blocks), has_mcs},
  {"/ue/bler", "1", "BLER of first transmissions", TYPE_FLOAT, UE_TOTAL(bler), has_mcs},
  {"/ue/mean_mcs", "1", "mean MCS index", TYPE_FLOAT, UE_TOTAL(mean_mcs), has_mcs},
  {"/ue/files", "1", "files, finished or not", TYPE_INT64, UE_TOTAL(files), has_files},
  {"/ue/perceived_throughput_mbps", "Mbit/s", "perceived throughput", TYPE_FLOAT,
   UE_TOTAL(perceived_throughput_mbps), has_files},
  {"/ue/file_delay_ms", "ms", "file delay", TYPE_FLOAT, UE_TOTAL(file_delay_ms), has_files},
  {"/ue/sinr_histogram", "1", "RBs by SINR", COUNTS(AXIS_UE, AXIS_SINR, ue_sinr_counts), has_ue_sinr_counts},
  {"/ue/mcs_histogram", "1", "blocks by MCS", COUNTS(AXIS_UE, AXIS_MCS, ue_mcs_counts), has_ue_mcs_counts},

  {"/link/path_loss_db", "dB", "path loss, without wall or shadowing", TYPE_FLOAT, LINK(link_path_loss_db)},
  {"/link/shadowing_db", "dB", "shadowing loss", TYPE_FLOAT, LINK(link_shadowing_db)},
  {"/link/antenna_gain_db", "dB", "sector antenna gain", TYPE_FLOAT, LINK(link_antenna_gain_db)},
  {"/link/coupling_loss_db", "dB", "coupling loss", TYPE_FLOAT, LINK(link_coupling_loss_db)},
  {"/link/environment_height_m", "m", "effective environment height", TYPE_FLOAT, LINK(link_environment_height_m)},
  {"/link/los", "1", "1 if line of sight", TYPE_BYTE, LINK(link_los)},

  {"/samples/sinr", "1", "linear SINR", TYPE_FLOAT, {AXIS_DROP, AXIS_SLOT, AXIS_UE, AXIS_RB}, FROM_SLOTS,
   offsetof(Results, sinr), has_samples},

  {NULL, NULL, NULL, TYPE_INT32, UE(links_out_of_range), NULL},
  {NULL, NULL, NULL, TYPE_BIT_SUMS, {AXIS_RECEIVER}, FROM_SLOTS, offsetof(Results, bit_sums), is_open_loop},
  {NULL, NULL, NULL, TYPE_UE_COUNTERS, {AXIS_DROP, AXIS_UE}, FROM_MAC, offsetof(Results, ue_counters), has_mac},
  {NULL, NULL, NULL, TYPE_SECTOR_COUNTERS, {AXIS_DROP, AXIS_SECTOR}, FROM_MAC,
   offsetof(Results, sector_counters), has_mac},
};
// clang-format on

const size_t field_count = COUNT_OF(fields);

const Field *find_field(const char *path) {
  for (const Field *field = fields; field < fields + field_count; field++)
    if (field->path && strcmp(field->path, path) == 0)
      return field;
  return NULL;
}

bool is_raster(const Field *field) {
  return field->axes[0] == AXIS_Y;
}

// A map stores the network and its rasters alone.
bool field_wanted(const Field *field, const Job *job) {
  bool for_both = field->stage == FROM_NETWORK || !field->path;
  return (for_both || is_raster(field) == job->is_map) && (!field->wanted || field->wanted(job));
}

size_t type_size(ValueType type) {
  static const size_t sizes[] = {[TYPE_FLOAT] = 4,
                                 [TYPE_DOUBLE] = 8,
                                 [TYPE_INT32] = 4,
                                 [TYPE_INT64] = 8,
                                 [TYPE_BYTE] = 1,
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
                                      [AXIS_Y] = "y",
                                      [AXIS_X] = "x",
                                      [AXIS_RECEIVER] = "receiver"};
  return names[axis];
}

Batch whole_job(const Job *job) {
  return (Batch){
      .drops = job->drops, .ues = job->ues, .first_slot = job->mac.warmup_slots, .slots = job->slots};
}

bool ends_slots(const Job *job, const Batch *batch) {
  return batch->first_slot + batch->slots == simulated_slots(job);
}

Slab field_slab(const Field *field, const Job *job, const Batch *batch) {
  uint32_t columns =
      job->is_map ? job->large_scale.placement.grid.columns : 1; // a map's batches are whole rows
  const size_t starts[AXIS_RECEIVER + 1] = {[AXIS_Y] = batch->first_ue / columns,
                                            [AXIS_DROP] = batch->first_drop,
                                            [AXIS_SLOT] = batch->first_slot -
                                                          min_u32(batch->first_slot, job->mac.warmup_slots),
                                            [AXIS_UE] = batch->first_ue};
  const size_t counts[] = {[AXIS_DROP] = batch->drops,
                           [AXIS_SLOT] = batch->slots,
                           [AXIS_UE] = batch->ues,
                           [AXIS_SECTOR] = job->sectors,
                           [AXIS_RB] = job->rbs,
                           [AXIS_INTERFERER] = job->sectors,
                           [AXIS_Y] = batch->ues / columns,
                           [AXIS_X] = columns,
                           [AXIS_SINR] = SINR_BINS,
                           [AXIS_MCS] = job->mac.link.count,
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

double stored_bytes(const Job *job) {
  Batch whole = whole_job(job);
  double bytes = 0;
  for (const Field *field = fields; field < fields + field_count; field++)
    if (field->path && field_wanted(field, job))
      bytes += (double)field_slab(field, job, &whole).values * (double)type_size(field->type);
  return bytes;
}

size_t place_fields(const Job *job, const Batch *batch, Stage stage, char *memory, void *arrays) {
  size_t used = 0;
  for (const Field *field = fields; field < fields + field_count; field++) {
    if (field->stage != stage || !field_wanted(field, job))
      continue;
    if (arrays) {
      void *array = memory + used;
      memcpy((char *)arrays + field->offset, &array, sizeof array);
    }
    used += (field_slab(field, job, batch).values * type_size(field->type) + 15) / 16 * 16;
  }
  return used;
}

bool write_fields(const Job *job, const Batch *batch, Stage stage, const void *arrays, const Sink *sink,
                  Error *error) {
  for (const Field *field = fields; field < fields + field_count; field++) {
    if (field->stage != stage || !field->path || !field_wanted(field, job))
      continue;
    const void *values;
    memcpy(&values, (const char *)arrays + field->offset, sizeof values);
    Slab slab = field_slab(field, job, batch);
    if (!sink->write(sink->context, field, &slab, values, error))
      return false;
  }
  return true;
}

bool write_network(const Job *job, const Sink *sink, Error *error) {
  void *column = allocate(job->sectors, sizeof(double), error);
  Batch whole = whole_job(job);
  bool written = column != NULL;
  for (const Field *field = fields; written && field < fields + field_count; field++) {
    if (field->stage != FROM_NETWORK || !field_wanted(field, job))
      continue;
    for (uint32_t s = 0; s < job->sectors; s++) {
      const void *setting = (const char *)&job->layout.sectors[s] + field->offset;
      if (field->type == TYPE_FLOAT)
        ((float *)column)[s] = (float)*(const double *)setting;
      else if (field->type == TYPE_DOUBLE)
        ((double *)column)[s] = *(const double *)setting;
      else
        ((int32_t *)column)[s] = (int32_t) * (const int64_t *)setting;
    }
    Slab slab = field_slab(field, job, &whole);
    written = sink->write(sink->context, field, &slab, column, error);
  }
  free(column);
  return written;
}
