// What a run or a map yields: the sizes of its axes, and which datasets it has.
#pragma once

#include "drop/batch.h"
#include "network/network.h"
#include "schedule/tdd.h"

typedef enum {
  HAS_DROPS = 1 << 0,
  HAS_RASTERS = 1 << 1,
  HAS_COORDINATES = 1 << 2,
  HAS_MATRIX = 1 << 3,
  HAS_LINKS = 1 << 4,
  HAS_AGGRESSORS = 1 << 5,
  HAS_DOWNLINK = 1 << 6,
  HAS_UPLINK = 1 << 7,
  HAS_SLOTS = 1 << 8,
  HAS_SAMPLES = 1 << 9,
  HAS_FULL_LOAD = 1 << 10, // independent slots, in which every sector sends on every RB
  HAS_MAC = 1 << 11,       // slots in turn, under a scheduler
  HAS_MCS = 1 << 12,
  HAS_FILES = 1 << 13,
  HAS_UE_HISTOGRAMS = 1 << 14,
  HAS_CARS = 1 << 15,
  HAS_CLUSTERS = 1 << 16,
  HAS_BEAMS = 1 << 17,
  HAS_CHANNELS = 1 << 18,
  HAS_NEAR_ORIGIN = 1 << 19, // one of these two: positions are in single precision, or in double
  HAS_FAR_ORIGIN = 1 << 20,
  HAS_OWNERS = 1 << 21, // it is stepped, and each RB has one UE
  HAS_CHANNELS_ALONE = 1 << 22,
  HAS_GROUND = 1 << 23, // from a raster
  HAS_TDD = 1 << 24,    // it is the downlink, and has an uplink beside it
  IS_TDD_UPLINK = 1 << 25,
  HAS_CROSS_LINKS = 1 << 26,
  HAS_STEPPED_LEAKAGE = 1 << 27,
  HAS_RECEIVERS = 1 << 28,
  HAS_SNAPSHOTS = 1 << 29,
} Content;

// With TDD, the upper half of a job's contents are those of its uplink.
#define OF_UPLINK(contents) ((uint64_t)(contents) << 32)

typedef struct {
  uint64_t contents; // of Content
  uint32_t drops, warmup_slots, slots, ues, sectors, rbs, mcs_count;
  uint32_t all_sectors; // with those that interfere, but are not stored
  Grid grid;            // a map's pixels are the UEs of its one drop
  // Of a pass with aggressors, whose sectors come last:
  uint32_t aggressor_sectors;
  uint32_t unlinked_sectors; // interferers in the uplink, which receive nothing and send as UEs
  // With P.1812:
  uint32_t masts;
  float profile_points; // of a typical path
  // With clusters:
  uint32_t sector_ports, ue_ports, layers, subbands, links_per_ue;
  uint32_t receivers;
  // With TDD:
  IdleTime idle; // of the measured slots
  struct {
    IdleTime idle;
    uint32_t mcs_count, interferers, masts;
  } uplink;
} OutputSpec;

static inline OutputSpec uplink_spec(const OutputSpec *both) {
  OutputSpec spec = *both;
  spec.contents >>= 32;
  spec.idle = both->uplink.idle;
  spec.mcs_count = both->uplink.mcs_count;
  spec.masts = both->uplink.masts;
  spec.unlinked_sectors = both->uplink.interferers;
  spec.ues += both->uplink.interferers;
  return spec;
}

// The measured slots that have symbols of its direction.
static inline double active_slots(const OutputSpec *spec) {
  return (double)spec->slots - spec->idle.slots;
}

// From Mbit/s to bit/s/Hz. With TDD, ITU-R M.2410 counts the band only for the direction's share of the time.
static inline double spectral_efficiency_per_mbps(const OutputSpec *spec, double rb_hz) {
  return spec->idle.share < 1 ? 1e6 / (spec->rbs * rb_hz) / (1 - spec->idle.share) : NAN;
}

// Those to which each UE has a link.
static inline uint32_t linked_sectors(const OutputSpec *spec) {
  return spec->all_sectors - spec->unlinked_sectors;
}

static inline bool has(const OutputSpec *spec, uint64_t contents) {
  return (spec->contents & contents) == contents;
}

// Of each UE, with clusters.
static inline uint32_t faded_links(const OutputSpec *spec) {
  return !spec->slots         ? has(spec, HAS_DROPS)
         : spec->links_per_ue ? min_u32(spec->links_per_ue, linked_sectors(spec))
                              : linked_sectors(spec);
}

static inline uint32_t simulated_slots(const OutputSpec *spec) {
  return spec->warmup_slots + spec->slots;
}

// A sample is one link on one RB in one slot.
static inline double sample_count(const OutputSpec *spec) {
  return (double)spec->drops * simulated_slots(spec) * spec->ues * spec->sectors * spec->rbs;
}

// Without the warm-up.
static inline Batch whole_batch(const OutputSpec *spec) {
  return (Batch){
      .drops = spec->drops, .ues = spec->ues, .first_slot = spec->warmup_slots, .slots = spec->slots};
}

static inline bool ends_slots(const OutputSpec *spec, const Batch *batch) {
  return batch->first_slot + batch->slots == simulated_slots(spec);
}
