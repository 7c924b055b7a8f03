#include "schedule/build_rules.h"

#include "network/carrier.h"

#include <stdlib.h>

#define P0_BANDWIDTH_HZ 180e3 // TS 38.213 clause 7.1.1

typedef struct {
  int table, bits_per_symbol;
  double rate_x1024, beta, threshold_db[2]; // by link.thresholds
} McsRow;

static const McsRow mcs_rows[] = {
#include "data/mcs.inc"
};

static void add_band(BandPlan *plan, RbGroup *groups, uint32_t first_rb, uint32_t end_rb, uint32_t band,
                     uint32_t group_rbs) {
  for (uint32_t rb = first_rb; rb < end_rb; rb += group_rbs)
    groups[plan->group_count++] =
        (RbGroup){(uint16_t)rb, (uint16_t)min_u32(group_rbs, end_rb - rb), (uint16_t)band};
}

// A sector's whole power is spread over the RBs that it may use.
static void share_power(BandPlan *plan, const ReuseSettings *reuse, const uint32_t band_rbs[BANDS],
                        uint32_t rbs) {
  for (uint32_t own = 0; own < REUSE_GROUPS; own++) {
    double weights[BANDS], total = 0;
    for (uint32_t band = 0; band < BANDS; band++) {
      weights[band] = band == own || band == COMMON_BAND ? 1
                      : reuse->scheme == REUSE_SOFT      ? from_db((float)reuse->centre_power_db)
                                                         : 0;
      total += weights[band] * band_rbs[band];
    }
    for (uint32_t band = 0; band < BANDS; band++)
      plan->power[own][band] = (float)(weights[band] * rbs / total);
  }
}

static bool build_bands(BandPlan *plan, const Scenario *scenario, uint32_t rbs, Error *error) {
  const ReuseSettings *reuse = &scenario->reuse;
  uint32_t common = reuse->scheme == REUSE_1            ? rbs
                    : reuse->scheme == REUSE_FRACTIONAL ? (uint32_t)round(reuse->centre_share * rbs)
                                                        : 0;
  if (reuse->scheme != REUSE_1 && rbs - common < REUSE_GROUPS)
    return refuse_key(scenario, "reuse.scheme", error,
                      "needs at least 3 resource blocks to cut in thirds, and has %u%s.", rbs - common,
                      common ? " after reuse.centre_share" : "");
  if (reuse->scheme == REUSE_FRACTIONAL && !common)
    return refuse_key(scenario, "reuse.centre_share", error,
                      "leaves the cell centre none of the %u resource blocks.", rbs);
  RbGroup *groups = allocate(rbs, sizeof *groups, error);
  *plan = (BandPlan){.groups = groups,
                     .separates_edge = reuse->scheme == REUSE_FRACTIONAL || reuse->scheme == REUSE_SOFT,
                     .edge_geometry_db = (float)reuse->edge_geometry_db};
  if (!groups)
    return false;
  uint32_t group_rbs = has_clusters(scenario) ? (uint32_t)scenario->mimo.rbs_per_subband
                       : scenario->scheduler.type == EQUAL_SHARE
                           ? 1
                           : (uint32_t)scenario->scheduler.rbs_per_group;
  uint32_t band_rbs[BANDS] = {[COMMON_BAND] = common};
  add_band(plan, groups, 0, common, COMMON_BAND, group_rbs);
  for (uint32_t third = 0; third < REUSE_GROUPS; third++) {
    uint32_t first = common + (rbs - common) * third / REUSE_GROUPS,
             end = common + (rbs - common) * (third + 1) / REUSE_GROUPS;
    band_rbs[third] = end - first;
    add_band(plan, groups, first, end, third, group_rbs);
  }
  share_power(plan, reuse, band_rbs, rbs);
  return true;
}

// The Poisson terms are normalised by their own sum, which needs no exponential.
static Traffic build_traffic(const Scenario *scenario) {
  enum { TERMS = 2 * MAX_ARRIVALS };
  const TrafficSettings *settings = &scenario->traffic;
  Traffic traffic = {.kind = (TrafficKind)settings->model, .load = (float)settings->load};
  if (traffic.kind != FTP)
    return traffic;
  traffic.file_bits = 8 * (uint64_t)settings->file_size_bytes;
  traffic.queue_files = (uint32_t)settings->queue_files;
  double terms[TERMS] = {1}, tails[TERMS + 1] = {0};
  for (int k = 1; k < TERMS; k++)
    terms[k] = terms[k - 1] * settings->files_per_s * slot_seconds(&scenario->carrier) / k;
  for (int k = TERMS - 1; k >= 0; k--)
    tails[k] = tails[k + 1] + terms[k];
  for (int k = 0; k < MAX_ARRIVALS; k++)
    traffic.arrival_tail[k] = (uint32_t)rint(tails[k + 1] / tails[0] * 0x1p32);
  return traffic;
}

static bool check_thresholds(const Scenario *scenario, uint32_t count, Error *error) {
  const List *given = &scenario->link.sinr_thresholds_db;
  const double *values = given->items;
  if (given->count && given->count != count)
    return refuse_key(scenario, "link.sinr_thresholds_db", error,
                      "has %zu values, but must have one for each of the %u MCSs of link.mcs_table = %d.",
                      given->count, count, (int)scenario->link.mcs_table);
  for (size_t i = 1; i < given->count; i++)
    if (values[i] < values[i - 1])
      return refuse_key(scenario, "link.sinr_thresholds_db", error,
                        "must not fall, but MCS %zu has %g after %g.", i, values[i], values[i - 1]);
  return true;
}

static bool build_link_adaptation(LinkAdaptation *link, const Scenario *scenario, Error *error) {
  const LinkSettings *settings = &scenario->link;
  const double *own_db = settings->sinr_thresholds_db.items;
  *link = (LinkAdaptation){.decades_per_db = (float)(1 / settings->bler_slope_db),
                           .ack_step_db = (float)(settings->outer_loop_step_db * settings->bler_target /
                                                  (1 - settings->bler_target)),
                           .nack_step_db = (float)settings->outer_loop_step_db,
                           .transmissions = (uint32_t)settings->harq_transmissions,
                           .harq_slots = (uint32_t)settings->harq_delay_slots};
  for (const McsRow *row = mcs_rows; row < mcs_rows + COUNT_OF(mcs_rows); row++) {
    if (row->table != settings->mcs_table)
      continue;
    float threshold_db =
        (float)(link->count < settings->sinr_thresholds_db.count ? own_db[link->count]
                                                                 : row->threshold_db[settings->thresholds]);
    link->mcs[link->count++] =
        (Mcs){SYMBOLS_PER_RB * (1 - settings->overhead) * row->bits_per_symbol * row->rate_x1024 / 1024,
              (float)row->beta, from_db(threshold_db), threshold_db};
  }
  return check_thresholds(scenario, link->count, error);
}

// With MCSs the limits serve the scheduler alone: from what HARQ can still rescue, to the highest MCS.
static ShannonLimits rate_limits(const LinkSettings *settings, const LinkAdaptation *link) {
  if (link->count)
    return (ShannonLimits){link->mcs[0].threshold / (float)link->transmissions,
                           strict_log2_1p(link->mcs[link->count - 1].threshold)};
  return (ShannonLimits){from_db((float)settings->min_sinr_db),
                         strict_log2_1p(from_db((float)settings->max_sinr_db))};
}

// NAN stands for the network's own setting.
static PowerControl build_power_control(const Scenario *scenario, double p0_dbm, double max_power_dbm) {
  float width_db = to_db((float)(rb_bandwidth_hz(&scenario->carrier) / P0_BANDWIDTH_HZ));
  return (PowerControl){(float)(isnan(p0_dbm) ? scenario->uplink.p0_dbm : p0_dbm) + width_db,
                        (float)scenario->uplink.alpha,
                        from_db((float)(isnan(max_power_dbm) ? scenario->ue.max_power_dbm : max_power_dbm))};
}

bool needs_mac(const Scenario *scenario) {
  return scenario->slots && (scenario->scheduler.type != EQUAL_SHARE || scenario->reuse.scheme != REUSE_1 ||
                             scenario->traffic.model != FULL_BUFFER || scenario->receivers.count);
}

bool mac_rules_build(MacRules *rules, const Network *network, Error *error) {
  const Scenario *scenario = &network->scenario;
  const SchedulerSettings *scheduler = &scenario->scheduler;
  *rules = (MacRules){
      .uplink = scenario->direction == UPLINK,
      .seed = (uint64_t)scenario->seed,
      .rbs = network->rbs,
      .scheduler = (SchedulerKind)scheduler->type,
      .feedback_delay = (uint32_t)scheduler->feedback_delay_slots,
      .feedback_period = (uint32_t)scheduler->feedback_period_slots,
      .forgetting = (float)(1 / scheduler->averaging_slots),
      .fairness_exponent = (float)scheduler->fairness_exponent,
      .bits_per_rb = scenario->link.efficiency * network->rb_hz * network->slot_s,
      .traffic = build_traffic(scenario),
  };
  const SecondNetworkSettings *second = &scenario->second_network;
  rules->power_control[0] = build_power_control(scenario, NAN, NAN);
  rules->power_control[1] = build_power_control(scenario, second->p0_dbm, second->max_power_dbm);
  if (has_stepped_leakage(scenario) && rules->uplink)
    rules->stepped = (SectorRange){network->layout.own_sectors,
                                   network->layout.sector_count - (uint32_t)scenario->interferers.count};
  rules->ue_histograms = needs_mac(scenario) && scenario->output.histograms;
  rules->reports =
      scheduler->type != EQUAL_SHARE ? divide_up(rules->feedback_delay, rules->feedback_period) + 1 : 0;
  if (scenario->output.histograms && scenario->slots && !needs_mac(scenario))
    return refuse_key(scenario, "output.histograms", error,
                      "needs a scheduler.type other than \"equal_share\", a reuse.scheme or a partial load. "
                      "Use output.samples instead.");
  if (scenario->link.model == LINK_MCS && !build_link_adaptation(&rules->link, scenario, error))
    return false;
  rules->limits = rate_limits(&scenario->link, &rules->link);
  return build_bands(&rules->bands, scenario, network->rbs, error);
}

void split_groups(MacRules *rules) {
  rules->bands.group_count = 0;
  add_band(&rules->bands, (RbGroup *)rules->bands.groups, 0, rules->rbs, COMMON_BAND, 1);
}

void mac_rules_free(MacRules *rules) {
  free((void *)rules->bands.groups);
}

// TR 36.829: by default the covariance is averaged over the 12 DM-RS resource elements of each RB. Twice the
// ports keep the loss from that within 3 dB.
static uint32_t covariance_samples(const MimoSettings *mimo, uint32_t rbs, uint32_t ports) {
  return (uint32_t)(mimo->covariance_samples > 0
                        ? (double)mimo->covariance_samples
                        : fmax(12.0 * min_u32((uint32_t)mimo->rbs_per_subband, rbs), 2.0 * ports));
}

SpatialRules spatial_rules(const Scenario *scenario, const MacRules *mac, const Panel *sector,
                           const Panel *ue) {
  const MimoSettings *mimo = &scenario->mimo;
  const Panel *sender = mac->uplink ? ue : sector, *receiver = mac->uplink ? sector : ue;
  Precoding precoding = (Precoding)mimo->precoding;
  bool irc = mimo->receiver == RECEIVER_IRC, has_beams = precoding == PRECODING_BEAMS;
  bool single_user = mac->scheduler == ROUND_ROBIN || (precoding == PRECODING_NONE && !mac->uplink);
  uint32_t max_layers = min_u32((uint32_t)mimo->max_layers, sector->ports);
  uint32_t most_per_ue = min_u32(ue->ports, has_beams ? sender->polarisations : MAX_UE_LAYERS);
  return (SpatialRules){.precoding = precoding,
                        .irc = irc,
                        .realistic = mimo->estimation == ESTIMATION_REALISTIC,
                        .in_turn = mac->uplink || mac->traffic.kind == FTP,
                        .nulls = mac->uplink ? irc : !has_beams,
                        .sector = *sector,
                        .ue = *ue,
                        .padded_positions = divide_up(sector->positions, 4) * 4,
                        .max_layers = max_layers,
                        .ue_layers =
                            min_u32(min_u32((uint32_t)mimo->max_layers_per_ue, max_layers), most_per_ue),
                        .max_ues = single_user ? 1 : (uint32_t)mimo->max_ues,
                        .subbands = mac->bands.group_count,
                        .processes = mac->link.count ? mac->link.harq_slots : 1,
                        .covariance_samples = covariance_samples(mimo, mac->rbs, receiver->ports),
                        .estimation_gain = from_db((float)mimo->estimation_gain_db),
                        .sounding_gain = from_db((float)mimo->sounding_gain_db)};
}
