// What the files of the table of keys share. A row names a member of the struct that OWNER is defined as.
#pragma once

#include "config/keys.h"

#include <math.h>
#include <stddef.h>

#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define KEY(kind, member) .name = #member, .type = (kind), .offset = offsetof(OWNER, member)
#define WHOLE(member, value, least, most)                                                                    \
  KEY(KEY_WHOLE, member), .fallback = (value), .low = (least), .high = (most)
#define NUMBER(member, value, least, most)                                                                   \
  KEY(KEY_NUMBER, member), .fallback = (value), .low = (least), .high = (most)
#define FLAG(member, value) KEY(KEY_FLAG, member), .fallback = (value)
// The first choice is the default.
#define CHOICE(member, ...) KEY(KEY_CHOICE, member), CHOICES(__VA_ARGS__)
#define GROUP(member, keys) KEY(KEY_GROUP, member), .members = (keys)
#define LIST(member, keys, item, most)                                                                       \
  KEY(KEY_LIST, member), .members = (keys), .item_size = sizeof(item), .high = (most)

#define FAR_M 1e7
#define DROPPED "ue.file=none & ue.positions=none"
#define FROM_FILE "layout.type=file"
#define EMPIRICAL "model=log_distance|okumura_hata|cost231_hata|p1812"
#define OVER_TERRAIN "propagation.model=p1812"
#define AREA(member, limit) KEY(KEY_NUMBERS, member), .count = 4, .low = -(limit), .high = (limit)
#define RANGE(member, limit) KEY(KEY_NUMBERS, member), .count = 2, .low = -(limit), .high = (limit)
#define SCHEDULED "scheduler.type!=equal_share"
#define SECOND "second_network.layout!=none"
#define ANY_DROPPED SECOND " / " DROPPED
#define BY_ACS "interferers=given / " SECOND " & second_network.acir_db=none"
#define COLUMN "antenna=3gpp"
#define TILTS "antenna=3gpp|tr36814"
#define PARAMETRIC "antenna=tr36814"
#define MEASURED "antenna!=3gpp|isotropic|tr36814"
#define IN_UPLINK "direction=uplink"
#define WITH_UPLINK "direction=uplink|tdd"
#define WITH_DOWNLINK "direction=downlink|tdd"
#define IN_TDD "direction=tdd"
#define SNAPSHOTS "snapshots.count!=none"
#define NO_SNAPSHOTS "snapshots.count=none"
#define RAY_ON_LOS_PROFILE "profile!=none|tdl_d|tdl_e|clusters"
#define CLUSTERS "fading.profile=clusters"
#define SENDS_UP CLUSTERS " + mimo.precoding=reciprocity + mimo.estimation=realistic / " WITH_UPLINK
#define TURNS CLUSTERS " / antenna!=isotropic" // with clusters, its polarisation turns with it
#define MAY_DRIVE "indoor_fraction!=1 & " ANY_DROPPED
#define WALLS "propagation.model!=inh & ue.indoor_fraction!=0 & " ANY_DROPPED

// An override has all of sector_keys, a listed sector all but the first, and the group `sector` all but six.
enum { OVERRIDE_KEYS = 1, PLACING_KEYS = 6 };

extern const Key measurement_keys[], carrier_keys[], sector_keys[], layout_keys[], ue_keys[],
    interferer_keys[], second_network_keys[], propagation_keys[], terrain_keys[], tuning_keys[],
    fading_keys[], mimo_keys[], scheduler_keys[], link_keys[], traffic_keys[], reuse_keys[], uplink_keys[],
    tdd_keys[], receiver_keys[], snapshot_keys[];
