// The one table of what a run yields: each dataset's name, unit, type and shape.
#pragma once

#include "drop/drop.h"
#include "interfere/channel_samples.h"
#include "results/output_spec.h"
#include "schedule/counters.h"
#include "schedule/rate.h"

typedef enum {
  TYPE_FLOAT,
  TYPE_DOUBLE,
  TYPE_INT32,
  TYPE_INT64,
  TYPE_BYTE,
  TYPE_COMPLEX,
  TYPE_BIT_SUMS,
  TYPE_UE_COUNTERS,
  TYPE_SECTOR_COUNTERS
} ValueType;

typedef enum {
  AXIS_NONE,
  AXIS_DROP,
  AXIS_SLOT,
  AXIS_UE,
  AXIS_SECTOR,
  AXIS_RB,
  AXIS_SINR,
  AXIS_MCS,
  AXIS_INTERFERER,
  AXIS_INDEX,
  AXIS_UE_PORT,
  AXIS_SECTOR_PORT,
  AXIS_LAYER,
  AXIS_LINK,
  AXIS_Y,
  AXIS_X,
  AXIS_VICTIM,
  AXIS_RECEIVER
} Axis;

enum { MAX_RANK = 7 };

#define UPLINK_GROUP "/uplink"

// What makes a field's values.
typedef enum {
  FROM_NETWORK, // the layout, before any drop
  FROM_DROP,    // the device's drop step
  FROM_SLOTS,   // the device, for each batch of slots
  FROM_MAC,     // the device, after a drop's last slot
  FROM_TOTALS,  // the host, when a drop is whole
  FROM_RUN,     // the host, after the last drop
} Stage;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order of the table's columns
typedef struct {
  const char *path; // NULL for a field that is used, but not stored
  const char *units, *long_name;
  ValueType type;
  Axis axes[MAX_RANK];
  Stage stage;
  size_t offset;  // its offset in SectorSettings, Results or DropTotals, by stage
  uint64_t needs; // of Content
} Field;

// What the device yields for a batch.
typedef struct {
  DropResults drop;
  MacResults mac;
  BitSums *bit_sums; // [receiver], over the batch's slots
  float *sinr;       // [drop][slot][ue][rb]
  ChannelSamples samples;
  float *victim_inr_db; // [drop][slot][receiver]
  float *ue_cross_inr_db, *sector_cross_inr_db;
} Results;

// What the host works out from whole drops.
typedef struct {
  // [drop][ue]
  float *effective_sinr_db, *throughput_mbps, *spectral_efficiency_bps_hz;
  float *mean_rank, *rb_share, *outage, *tx_power_dbm, *bler, *mean_mcs, *perceived_throughput_mbps,
      *file_delay_ms;
  uint64_t *offered_bits, *delivered_bits, *queued_bits, *dropped_bits, *blocks, *files;
  uint8_t *cell_edge;
  // [drop][sector]
  int32_t *sector_ues;
  float *sector_throughput_mbps, *sector_spectral_efficiency_bps_hz, *sector_fairness;
  float *sector_mean_layers, *sector_rb_use, *sector_bler, *sector_iot_db, *sector_inr_db;
} DropTotals;

extern const Field fields[];
extern const size_t field_count;

// The part of a dataset that a batch covers.
typedef struct {
  int rank;
  size_t start[MAX_RANK], count[MAX_RANK];
  size_t values;
} Slab;

const Field *find_field(const char *path);
// The same dataset of a TDD job's uplink, or NULL if that is not stored again.
const Field *uplink_field(const Field *field);

size_t type_size(ValueType type);
const char *axis_name(Axis axis);

Slab field_slab(const Field *field, const OutputSpec *spec, const Batch *batch);
// Where value number `index` of a slab lies in a larger one that holds it.
size_t place_in_slab(const Slab *outer, const Slab *inner, size_t index);
double stored_bytes(const OutputSpec *spec);

// Points the members of `arrays`, a Results or a DropTotals, at consecutive parts of `memory` for the wanted
// fields of one stage. Returns the bytes used; with `arrays` NULL it only counts.
size_t place_fields(const OutputSpec *spec, const Batch *batch, Stage stage, char *memory, void *arrays);

// Where results go.
typedef struct {
  void *context;
  bool (*write)(void *context, const Field *field, const Slab *slab, const void *values, Error *error);
} Sink;

// Where stored results come from.
typedef struct {
  void *context;
  bool (*read)(void *context, const Field *field, const Slab *slab, ValueType type, void *values,
               Error *error);
} Source;

bool write_fields(const OutputSpec *spec, const Batch *batch, Stage stage, const void *arrays,
                  const Sink *sink, Error *error);
bool write_network(const Layout *layout, const OutputSpec *spec, const Sink *sink, Error *error);
