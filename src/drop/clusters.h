// The clusters between a UE and a mast: TR 38.901 clause 7.5, steps 4 to 8. A thread group draws them
// together.
#pragma once

#include "base/thread_group.h"
#include "drop/cluster_model.h"
#include "drop/link_budget.h"

#define MAX_AZIMUTH_SPREAD_DEG 104.0f // step 4
#define MAX_ZENITH_SPREAD_DEG 52.0f
#define WEAKEST_CLUSTER 0.00316227766f // step 6: 25 dB below the strongest
#define MIN_ANGLE_SCALING 0.05f        // the polynomials of step 7 cross zero, near K = -10 dB

// Consecutive rays with one delay.
typedef struct {
  uint16_t first_ray, rays;
  float delay_ns;
} RayTap;

typedef struct {
  uint32_t state;
  float parameters[LSPS];        // K in dB, DS in ns, the others in degrees; SF as a standard normal value
  uint32_t tap_count, ray_count; // with line of sight, the last of each is the direct ray
  RayTap taps[MAX_CLUSTER_TAPS];
  float angles_deg[ANGLES][MAX_RAYS], power[MAX_RAYS]; // the powers sum to 1, but for the clusters left out
  // While they are drawn, for all clusters in the order of their delays:
  float normals[LSPS], unsorted_delay[MAX_CLUSTERS], delay[MAX_CLUSTERS], cluster_power[MAX_CLUSTERS];
  float angle_power[MAX_CLUSTERS]; // with the direct ray's, over the strongest
  int16_t first_ray[MAX_CLUSTERS]; // negative if it is left out
  bool is_split[MAX_CLUSTERS];
} Clusters;

// The two ends of a path.
typedef struct {
  const LargeScale *model;
  const ClusterModel *channel;
  uint32_t site;
  DroppedUe dropped;
  Path path;
} RayPath;

LARGE_MODEL RayPath ray_path(const LargeScale *model, const ClusterModel *channel, uint32_t drop, uint32_t ue,
                             uint32_t sector) {
  RayPath it;
  it.model = model;
  it.channel = channel;
  it.site = model->sectors[sector].site;
  it.dropped = drop_ue(model, drop, ue);
  it.path = trace_path(model, &model->sectors[sector], &it.dropped);
  return it;
}

MODEL Words path_draw(const RayPath *it, DrawPurpose purpose, uint32_t part) {
  return draw_part(it->model->seed, purpose, part, it->dropped.drop, it->dropped.key, it->site);
}

MODEL uint32_t link_state(const RayPath *it) {
  return it->dropped.ue.behind_wall ? STATE_INDOOR : it->path.los ? STATE_LOS : STATE_NLOS;
}

MODEL const LinkStatistics *link_statistics(const RayPath *it) {
  return &it->channel->tables->states[link_state(it)];
}

// Step 4, before the cross-correlation. The first is the path's own shadowing, which is a loss.
LARGE_MODEL float independent_normal(const RayPath *it, uint32_t lsp) {
  const LargeScale *model = it->model;
  if (lsp == LSP_SF)
    return -draw_shadowing(model, &it->dropped, it->site, it->path.los, path_draw(it, DRAW_PATH, 0));
  if (lsp == LSP_K && link_state(it) != STATE_LOS)
    return 0.0f;
  if (model->correlation.waves)
    return field_of_kind(model, it->dropped.drop, it->site, FIELD_KINDS + link_state(it) * LSPS + lsp,
                         &it->dropped.ue, link_statistics(it)->distance_m[lsp]);
  Words words = path_draw(it, DRAW_LARGE_SCALE, lsp);
  return standard_normal(words.a, words.b);
}

// Tables 7.5-7 to 7.5-10 go by the state outdoors, except that RMa counts a wall as no line of sight.
MODEL bool zod_has_los(const RayPath *it) {
  return it->path.los && !(it->model->propagation.model == MODEL_RMA && it->dropped.ue.behind_wall);
}

MODEL float mean_log_zsd(const RayPath *it) {
  const PathGeometry *path = &it->path.geometry;
  float km = 0.001f * path->distance_2d_m, raised = 0.01f * (path->ue_height_m - 1.5f),
        above = 0.01f * (path->ue_height_m - path->bs_height_m);
  bool los = zod_has_los(it);
  switch (it->model->propagation.model) {
  case MODEL_UMA:
    return max_float(-0.5f, -2.1f * km - raised + (los ? 0.75f : 0.9f));
  case MODEL_UMI:
    return los ? max_float(-0.21f, -14.8f * km + fabsf(above) + 0.83f)
               : max_float(-0.5f, -3.1f * km + max_float(above, 0.0f) + 0.2f);
  case MODEL_RMA:
    return max_float(-1.0f, los ? -0.17f * km - raised + 0.22f : -0.19f * km - raised + 0.28f);
  default:
    return link_statistics(it)->mean[LSP_ZSD];
  }
}

MODEL float power_of_ten(float exponent) {
  return from_db(10.0f * exponent);
}

MODEL float zod_offset_deg(const RayPath *it) {
  float distance_m = it->path.geometry.distance_2d_m, log_f = it->channel->log10_frequency;
  PathModel model = it->model->propagation.model;
  if (zod_has_los(it) || model == MODEL_INH)
    return 0.0f;
  if (model == MODEL_RMA)
    return atan2_deg(31.5f, distance_m) - atan2_deg(33.5f, distance_m);
  if (model == MODEL_UMI)
    return -power_of_ten(3.3f - 1.5f * strict_log10(max_float(distance_m, 10.0f)));
  return 7.66f * log_f - 5.96f -
         power_of_ten((0.208f * log_f - 0.782f) * strict_log10(max_float(distance_m, 25.0f)) - 0.13f * log_f +
                      2.03f - it->channel->zod_offset_per_m * (it->path.geometry.ue_height_m - 1.5f));
}

LARGE_MODEL float large_scale_parameter(const RayPath *it, const float *normals, uint32_t lsp) {
  const LinkStatistics *table = link_statistics(it);
  float normal = 0.0f;
  for (uint32_t k = 0; k <= lsp; k++)
    normal = fmaf(table->mixing[lsp][k], normals[k], normal);
  if (lsp == LSP_SF)
    return normal;
  float value = lsp == LSP_ZSD
                    ? fmaf(it->channel->tables->states[zod_has_los(it) ? STATE_LOS : STATE_NLOS].sigma[lsp],
                           normal, mean_log_zsd(it))
                    : fmaf(table->sigma[lsp], normal, table->mean[lsp]);
  return lsp == LSP_K ? value
         : lsp == LSP_DS
             ? power_of_ten(value + 9.0f)
             : min_float(power_of_ten(value), lsp < LSP_ZSD ? MAX_AZIMUTH_SPREAD_DEG : MAX_ZENITH_SPREAD_DEG);
}

MODEL float cubic(float x, float constant, float linear, float square, float cube) {
  return fmaf(fmaf(fmaf(cube, x, square), x, linear), x, constant);
}

// Steps 5 and 6 for one cluster. Delays are in units of the delay spread.
LARGE_MODEL void place_cluster(const RayPath *it, Clusters *clusters, uint32_t index) {
  const LinkStatistics *table = link_statistics(it);
  float own = clusters->unsorted_delay[index], least = own;
  uint32_t place = 0;
  for (uint32_t other = 0; other < table->clusters; other++) {
    float delay = clusters->unsorted_delay[other];
    least = min_float(least, delay);
    place += delay < own || (delay == own && other < index);
  }
  Words words = path_draw(it, DRAW_CLUSTER, index);
  clusters->delay[place] = table->delay_scaling * (own - least);
  clusters->cluster_power[place] = strict_exp((least - own) * (table->delay_scaling - 1.0f)) *
                                   from_db(-table->cluster_shadowing_db * standard_normal(words.b, words.c));
}

MODEL void add_tap(Clusters *clusters, uint32_t rays, float delay_ns) {
  RayTap tap = {(uint16_t)clusters->ray_count, (uint16_t)rays, delay_ns};
  clusters->taps[clusters->tap_count++] = tap;
  clusters->ray_count += rays;
}

// Table 7.5-5
enum { FIRST_SUBCLUSTER_RAYS = 10, SECOND_SUBCLUSTER_RAYS = 6, THIRD_SUBCLUSTER_RAYS = 4 };
#define SUBCLUSTER_DELAY 1.28f

// The rest of step 6, and the taps of step 11.
LARGE_MODEL void list_taps(const LinkStatistics *table, Clusters *clusters) {
  float *power = clusters->cluster_power, total = 0.0f, k_db = clusters->parameters[LSP_K];
  uint32_t strongest = 0, second = 1;
  for (uint32_t n = 0; n < table->clusters; n++) {
    total += power[n];
    second = power[n] > power[strongest] ? strongest : n && power[n] > power[second] ? n : second;
    strongest = power[n] > power[strongest] ? n : strongest;
  }
  bool los = clusters->state == STATE_LOS;
  float k = los ? from_db(k_db) : 0.0f, scattered = 1.0f / ((k + 1.0f) * total), direct = k / (k + 1.0f);
  float weakest = WEAKEST_CLUSTER * power[strongest],
        peak = max_float(power[strongest] * scattered, power[0] * scattered + direct);
  float spread_ns =
      clusters->parameters[LSP_DS] / (los ? cubic(k_db, 0.7705f, -0.0433f, 0.0002f, 0.000017f) : 1.0f);
  clusters->tap_count = clusters->ray_count = 0;
  for (uint32_t n = 0; n < table->clusters; n++) {
    float delay_ns = clusters->delay[n] * spread_ns, step_ns = SUBCLUSTER_DELAY * table->cluster_delay_ns;
    bool kept = power[n] >= weakest, split = n == strongest || n == second;
    clusters->first_ray[n] = (int16_t)(kept ? (int32_t)clusters->ray_count : -1);
    clusters->is_split[n] = split;
    power[n] *= scattered;
    clusters->angle_power[n] = (power[n] + (n ? 0.0f : direct)) / peak;
    if (kept)
      add_tap(clusters, split ? (uint32_t)FIRST_SUBCLUSTER_RAYS : (uint32_t)CLUSTER_RAYS, delay_ns);
    if (kept && split) {
      add_tap(clusters, SECOND_SUBCLUSTER_RAYS, delay_ns + step_ns);
      add_tap(clusters, THIRD_SUBCLUSTER_RAYS, delay_ns + 2.0f * step_ns);
    }
  }
  if (los) {
    clusters->power[clusters->ray_count] = direct;
    add_tap(clusters, 1, 0.0f);
  }
}

MODEL float straight_angle_deg(const Path *path, uint32_t angle) {
  float azimuth_deg = atan2_deg(path->north_m, path->east_m),
        zenith_deg = atan2_deg(path->geometry.distance_2d_m, path->up_m);
  return angle == AOD   ? azimuth_deg
         : angle == AOA ? azimuth_deg + 180.0f
         : angle == ZOD ? zenith_deg
                        : 180.0f - zenith_deg;
}

// Step 7: a cluster's angle from the centre, by the inverse Gaussian or Laplacian function.
LARGE_MODEL float cluster_angle_deg(const RayPath *it, const Clusters *clusters, uint32_t cluster,
                                    uint32_t angle) {
  const LinkStatistics *table = link_statistics(it);
  float k_db = clusters->parameters[LSP_K], spread_deg = clusters->parameters[LSP_ASD + angle];
  float fall = fabsf(LN_2 * strict_log2(max_float(clusters->angle_power[cluster], 1e-30f)));
  float for_k = clusters->state != STATE_LOS ? 1.0f
                : angle < ZOD                ? cubic(k_db, 1.1035f, -0.028f, -0.002f, 0.0001f)
                                             : cubic(k_db, 1.3086f, 0.0339f, -0.0077f, 0.0002f);
  float spreads =
      (angle < ZOD ? (2.0f / 1.4f) * sqrtf(fall) / table->azimuth_scaling : fall / table->zenith_scaling) /
      max_float(for_k, MIN_ANGLE_SCALING);
  Words words = path_draw(it, DRAW_CLUSTER_ANGLE, cluster * ANGLES + angle);
  return spread_deg * ((words.a >> 31 ? -spreads : spreads) + standard_normal(words.b, words.c) / 7.0f);
}

// Azimuths from -180 to 180 degrees, and zeniths from 0 to 180.
MODEL float wrapped_deg(float angle_deg, bool is_zenith) {
  float wrapped = fmaf(-360.0f, round_float(angle_deg * (1.0f / 360.0f)), angle_deg);
  return is_zenith ? fabsf(wrapped) : wrapped;
}

// Steps 7 and 8 for one angle of one cluster. Fisher-Yates shuffles the rays of each tap, five from each
// word.
MODEL void spread_rays(const RayPath *it, Clusters *clusters, uint32_t cluster, uint32_t angle) {
  float centre_deg =
      angle == ZOA && clusters->state == STATE_INDOOR ? 90.0f : straight_angle_deg(&it->path, angle);
  centre_deg += cluster_angle_deg(it, clusters, cluster, angle) + (angle == ZOD ? zod_offset_deg(it) : 0.0f);
  if (clusters->state == STATE_LOS)
    centre_deg -= cluster_angle_deg(it, clusters, 0, angle);
  float spread_deg =
      angle == ZOD ? 0.375f * power_of_ten(mean_log_zsd(it)) : link_statistics(it)->cluster_spread_deg[angle];
  float *rays = clusters->angles_deg[angle] + clusters->first_ray[cluster];
  Words words = path_draw(it, DRAW_RAY_COUPLING, cluster * ANGLES + angle);
  uint32_t first = 0, word = 0;
  for (uint32_t ray = 0; ray < CLUSTER_RAYS; ray++) {
    if (clusters->is_split[cluster] &&
        (ray == FIRST_SUBCLUSTER_RAYS || ray == CLUSTER_RAYS - THIRD_SUBCLUSTER_RAYS))
      first = ray;
    word = ray % 5 ? word : word_at(words, ray / 5);
    uint32_t choices = ray - first + 1, place = first + uniform_below(word, choices);
    word *= choices;
    if (place != ray)
      rays[ray] = rays[place];
    rays[place] =
        wrapped_deg(fmaf(spread_deg, it->channel->tables->ray_offsets[ray], centre_deg), angle >= ZOD);
    if (angle == AOD)
      clusters->power[clusters->first_ray[cluster] + (int32_t)ray] =
          clusters->cluster_power[cluster] / CLUSTER_RAYS;
  }
}

MODEL void draw_clusters(ThreadGroup threads, const RayPath *it, Clusters *clusters) {
  const LinkStatistics *table = link_statistics(it);
  FOR_STRIDED (lsp, LSPS, threads)
    clusters->normals[lsp] = independent_normal(it, lsp);
  FOR_STRIDED (cluster, table->clusters, threads)
    clusters->unsorted_delay[cluster] = -LN_2 * strict_log2(uniform(path_draw(it, DRAW_CLUSTER, cluster).a));
  sync_group(threads);
  FOR_STRIDED (lsp, LSPS, threads)
    clusters->parameters[lsp] = large_scale_parameter(it, clusters->normals, lsp);
  FOR_STRIDED (cluster, table->clusters, threads)
    place_cluster(it, clusters, cluster);
  sync_group(threads);
  if (threads.rank == 0) {
    clusters->state = link_state(it);
    list_taps(table, clusters);
  }
  sync_group(threads);
  FOR_STRIDED (task, table->clusters * ANGLES, threads)
    if (clusters->first_ray[task / ANGLES] >= 0)
      spread_rays(it, clusters, task / ANGLES, task % ANGLES);
  FOR_STRIDED (angle, clusters->state == STATE_LOS ? (uint32_t)ANGLES : 0, threads)
    clusters->angles_deg[angle][clusters->ray_count - 1] =
        wrapped_deg(straight_angle_deg(&it->path, angle), angle >= ZOD);
  sync_group(threads);
}
