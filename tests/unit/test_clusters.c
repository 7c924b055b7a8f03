// The draws of TR 38.901 clause 7.5, steps 4 to 10, against the standard's tables and closed forms.
#include "unit.h"

#include "cluster_columns.h"
#include "drop/cluster_tables.h"
#include "drop/large_scale.h"
#include "drop/rays.h"

#include <stdio.h>
#include <string.h>

#define HALF_TURN 3.14159265358979323846
#define DEVIATIONS 5.0 // each test makes up to a few thousand comparisons

// Table 7.5-3. Each has both signs.
static const double ray_offsets[] = {0.0447, 0.1413, 0.2492, 0.3715, 0.5129,
                                     0.6797, 0.8844, 1.1481, 1.5195, 2.1551};

// One mast, and a UE to the north-east of it, with a second UE some metres further east.
typedef struct {
  Column column;
  double ghz, distance_m, ue_m, mast_m;
  bool los_outdoors;
  Network network;
  LargeScale model;
  ClusterTables tables;
  ClusterModel channel;
} Scene;

typedef struct {
  size_t column;
  int release;
  double ghz, distance_m, ue_m, apart_m; // with the last, draws are correlated in space
  bool los_to_wall;
} Setting;

typedef struct {
  double count, sum, squares;
} Mean;

static void add(Mean *mean, double value) {
  mean->count++;
  mean->sum += value;
  mean->squares += value * value;
}

#define assert_mean(mean, expected)                                                                          \
  assert_near((mean).sum / (mean).count, expected, DEVIATIONS * standard_error(mean))

static double standard_error(Mean mean) {
  return sqrt((mean.squares - mean.sum * mean.sum / mean.count) / (mean.count - 1) / mean.count);
}

static bool is(const Scene *scene, const char *model) {
  return strcmp(scene->column.model, model) == 0;
}

static void open_scene(Scene *scene, Setting it) {
  *scene =
      (Scene){.column = release_16[it.column], .ghz = it.ghz, .distance_m = it.distance_m, .ue_m = it.ue_m};
  if (it.release == 19 && it.column < COUNT_OF(release_19))
    scene->column.fit = release_19[it.column];
  scene->mast_m = is(scene, "uma") ? 25 : is(scene, "umi") ? 10 : is(scene, "rma") ? 35 : 3;
  scene->los_outdoors =
      scene->column.state == STATE_LOS || (scene->column.state == STATE_INDOOR && it.los_to_wall);
  char text[600];
  snprintf(text, sizeof text,
           "seed = %zu; slots = 0; carrier = {frequency_ghz = %g;}; fading = {profile = \"clusters\";};"
           "layout = {type = \"list\"; sectors = ({x_m = 0; y_m = 0; azimuth_deg = 0; height_m = %g;});};"
           "ue = {positions = ({x_m = %g; y_m = %g; height_m = %g;}, {x_m = %g; y_m = %g; height_m = %g;});};"
           "propagation = {model = \"%s\"; release = %d; los = \"%s\"; spatial_correlation = %s;};",
           it.column, it.ghz, scene->mast_m, 0.6 * it.distance_m, 0.8 * it.distance_m, it.ue_m,
           0.6 * it.distance_m + it.apart_m, 0.8 * it.distance_m, it.ue_m, scene->column.model, it.release,
           scene->los_outdoors ? "always" : "never", it.apart_m > 0 ? "true" : "false");
  Error error = {0};
  assert_true(network_load(&scene->network, &(ConfigSource){.path = "test", .text = text}, NULL, &error));
  assert_true(large_scale_build(&scene->model, &scene->network, NULL, &error));
  assert_true(cluster_model_build(&scene->channel, &scene->tables, &scene->network, &error));
}

static void close_scene(Scene *scene) {
  large_scale_free(&scene->model);
  network_free(&scene->network);
}

// Listed UEs are outdoors, so the wall is put in here.
static RayPath path_of(const Scene *scene, uint32_t drop, uint32_t ue) {
  RayPath path = ray_path(&scene->model, &scene->channel, drop, ue, 0);
  path.dropped.ue.behind_wall = scene->column.state == STATE_INDOOR;
  return path;
}

static double floored_ghz(const Scene *scene) {
  return fmax(scene->ghz, is(scene, "umi") ? 2 : 6);
}

static double on_line(const Scene *scene, Line line) {
  return line.constant + line.slope * log10(floored_ghz(scene) + (is(scene, "uma") ? 0 : 1));
}

typedef struct {
  double mean, sigma, offset_deg;
} ZenithRow;

// Tables 7.5-7 to 7.5-10.
static ZenithRow zenith_row(const Scene *scene) {
  double d = scene->distance_m, raised = scene->ue_m - 1.5, above = scene->ue_m - scene->mast_m,
         log_f = log10(floored_ghz(scene));
  bool los = scene->los_outdoors;
  if (is(scene, "uma") && los)
    return (ZenithRow){fmax(-0.5, -2.1 * d / 1000 - 0.01 * raised + 0.75), 0.4, 0};
  if (is(scene, "uma"))
    return (ZenithRow){
        fmax(-0.5, -2.1 * d / 1000 - 0.01 * raised + 0.9), 0.49,
        7.66 * log_f - 5.96 -
            pow(10, (0.208 * log_f - 0.782) * log10(fmax(25, d)) - 0.13 * log_f + 2.03 - 0.07 * raised)};
  if (is(scene, "umi") && los)
    return (ZenithRow){fmax(-0.21, -14.8 * d / 1000 + 0.01 * fabs(above) + 0.83), 0.35, 0};
  if (is(scene, "umi"))
    return (ZenithRow){fmax(-0.5, -3.1 * d / 1000 + 0.01 * fmax(above, 0) + 0.2), 0.35,
                       -pow(10, -1.5 * log10(fmax(10, d)) + 3.3)};
  if (is(scene, "rma") && scene->column.state == STATE_LOS)
    return (ZenithRow){fmax(-1, -0.17 * d / 1000 - 0.01 * raised + 0.22), 0.34, 0};
  if (is(scene, "rma"))
    return (ZenithRow){fmax(-1, -0.19 * d / 1000 - 0.01 * raised + 0.28), 0.3,
                       (atan(31.5 / d) - atan(33.5 / d)) * 180 / HALF_TURN};
  return los ? (ZenithRow){on_line(scene, (Line){2.228, -1.43}), on_line(scene, (Line){0.3, 0.13}), 0}
             : (ZenithRow){1.08, 0.36, 0};
}

// A parameter, in the table's sigmas from the table's mean.
static double standardised(const Scene *scene, uint32_t lsp, double value) {
  if (lsp == LSP_SF)
    return value;
  if (lsp == LSP_K)
    return (value - scene->column.k_db[0]) / scene->column.k_db[1];
  if (lsp == LSP_ZSD)
    return (log10(value) - zenith_row(scene).mean) / zenith_row(scene).sigma;
  uint32_t line = lsp == LSP_ZSA ? 3 : lsp - LSP_DS;
  return (log10(lsp == LSP_DS ? 1e-9 * value : value) - on_line(scene, scene->column.fit.mean[line])) /
         on_line(scene, scene->column.fit.sigma[line]);
}

static bool is_drawn(const Scene *scene, uint32_t lsp) {
  return lsp != LSP_K || scene->column.state == STATE_LOS;
}

static double cross_correlation(const Scene *scene, uint32_t later, uint32_t earlier) {
  return later == earlier ? 1 : scene->column.cross[later * (later - 1) / 2 + earlier];
}

// Step 4 is linear in its normal values, so a small step in each gives the covariance without sampling.
static void check_moments(const Scene *scene) {
  RayPath path = path_of(scene, 0, 0);
  double slopes[LSPS][LSPS] = {{0}};
  for (uint32_t lsp = 0; lsp < LSPS; lsp++) {
    if (!is_drawn(scene, lsp))
      continue;
    assert_near(standardised(scene, lsp, large_scale_parameter(&path, (float[LSPS]){0}, lsp)), 0, 1e-4);
    for (uint32_t k = 0; k < LSPS; k++) {
      float normals[LSPS] = {0};
      normals[k] = is_drawn(scene, k) ? 0.25f : 0.0f;
      slopes[lsp][k] = 4 * standardised(scene, lsp, large_scale_parameter(&path, normals, lsp));
    }
    for (uint32_t earlier = 0; earlier <= lsp; earlier++) {
      double covariance = 0;
      for (uint32_t k = 0; k < LSPS; k++)
        covariance += slopes[lsp][k] * slopes[earlier][k];
      if (is_drawn(scene, earlier))
        assert_near(covariance, cross_correlation(scene, lsp, earlier), 1e-3);
    }
  }
}

// Below and above the floors of the frequency, near and far, and with a UE above UMi's mast.
static void parameters_have_the_tables_means_sigmas_and_cross_correlations(void **state) {
  (void)state;
  for (size_t column = 0; column < COUNT_OF(release_16); column++)
    for (unsigned bits = 0; bits < 16; bits++) {
      Scene scene;
      open_scene(&scene, (Setting){column, bits & 1 ? 19 : 16, bits & 2 ? 28 : 0.8, bits & 4 ? 900 : 40,
                                   bits & 4 ? 1.5 : 16.5, 0, bits & 8});
      check_moments(&scene);
      close_scene(&scene);
    }
}

static void draw_standardised(const Scene *scene, uint32_t drop, uint32_t ue, double *values) {
  RayPath path = path_of(scene, drop, ue);
  float normals[LSPS];
  for (uint32_t lsp = 0; lsp < LSPS; lsp++)
    normals[lsp] = independent_normal(&path, lsp);
  for (uint32_t lsp = 0; lsp < LSPS; lsp++) {
    float value = large_scale_parameter(&path, normals, lsp);
    assert_true(lsp < LSP_ASD || value <= (lsp < LSP_ZSD ? 104 : 52));
    values[lsp] = is_drawn(scene, lsp) ? standardised(scene, lsp, value) : 0;
  }
}

// The limits on the angle spreads lie above their medians, so they change neither signs nor lower tails.
// Two normal values with correlation r agree in sign with probability 1/2 + asin(r) / pi.
static void drawn_parameters_are_jointly_normal(void **state) {
  (void)state;
  for (size_t column = 0; column < COUNT_OF(release_16); column++) {
    Scene scene;
    open_scene(&scene, (Setting){column, 16, 3.5, 80, 1.5, 0, false});
    Mean below_median[LSPS] = {{0}}, below_sigma[LSPS] = {{0}}, agree[LSPS][LSPS] = {{{0}}};
    for (uint32_t drop = 0; drop < 10000; drop++) {
      double values[LSPS];
      draw_standardised(&scene, drop, 0, values);
      for (uint32_t lsp = 0; lsp < LSPS; lsp++) {
        add(&below_median[lsp], values[lsp] < 0);
        add(&below_sigma[lsp], values[lsp] < -1);
        for (uint32_t earlier = 0; earlier < lsp; earlier++)
          add(&agree[lsp][earlier], (values[lsp] < 0) == (values[earlier] < 0));
      }
    }
    for (uint32_t lsp = 0; lsp < LSPS; lsp++) {
      if (!is_drawn(&scene, lsp))
        continue;
      assert_mean(below_median[lsp], 0.5);
      assert_mean(below_sigma[lsp], 0.5 * erfc(sqrt(0.5)));
      for (uint32_t earlier = 0; earlier < lsp; earlier++)
        if (is_drawn(&scene, earlier))
          assert_mean(agree[lsp][earlier], 0.5 + asin(cross_correlation(&scene, lsp, earlier)) / HALF_TURN);
    }
    close_scene(&scene);
  }
}

// Half the mean square of the difference is 1 - exp(-distance / the table's distance).
static void normals_are_correlated_in_space_over_the_tables_distances(void **state) {
  (void)state;
  for (size_t column = 0; column < COUNT_OF(release_16); column++) {
    Scene scene;
    double apart_m = release_16[column].distance_m[LSP_DS] / 2;
    open_scene(&scene, (Setting){column, 16, 3.5, 80, 1.5, apart_m, false});
    Mean halved[LSPS] = {{0}}, squares[LSPS] = {{0}}, with_previous[LSPS] = {{0}},
         with_other_site[LSPS] = {{0}};
    for (uint32_t drop = 0; drop < 1000; drop++) {
      RayPath first = path_of(&scene, drop, 0), second = path_of(&scene, drop, 1);
      RayPath other_site = first;
      other_site.site++;
      double previous = 0;
      for (uint32_t lsp = 0; lsp < LSPS; lsp++) {
        double here = independent_normal(&first, lsp), there = independent_normal(&second, lsp);
        add(&halved[lsp], (here - there) * (here - there) / 2);
        add(&squares[lsp], here * here);
        add(&with_previous[lsp], here * previous);
        add(&with_other_site[lsp], here * independent_normal(&other_site, lsp));
        previous = is_drawn(&scene, lsp) ? here : previous;
      }
    }
    for (uint32_t lsp = 0; lsp < LSPS; lsp++)
      if (is_drawn(&scene, lsp)) {
        assert_mean(halved[lsp], 1 - exp(-apart_m / scene.column.distance_m[lsp]));
        assert_mean(squares[lsp], 1);
        assert_mean(with_previous[lsp], 0);
        assert_mean(with_other_site[lsp], 0);
        if (lsp != LSP_SF)
          assert_near(scene.tables.states[scene.column.state].distance_m[lsp], scene.column.distance_m[lsp],
                      0);
      }
    close_scene(&scene);
  }
}

// What a drop's rays show of its clusters.
typedef struct {
  uint32_t count;
  double k_db, direct_power;
  struct {
    const RayTap *tap; // its first
    bool is_split;
    double power;
  } at[MAX_CLUSTERS];
} Seen;

static Seen see_clusters(const Scene *scene, const Clusters *drawn) {
  bool los = scene->column.state == STATE_LOS;
  Seen seen = {.k_db = drawn->parameters[LSP_K],
               .direct_power = los ? drawn->power[drawn->ray_count - 1] : 0};
  assert_int_equal(drawn->ray_count % CLUSTER_RAYS, los);
  for (const RayTap *tap = drawn->taps; tap < drawn->taps + drawn->tap_count - los; tap++)
    if (tap->first_ray % CLUSTER_RAYS == 0) {
      seen.at[seen.count].tap = tap;
      seen.at[seen.count].is_split = tap->rays < CLUSTER_RAYS;
      seen.at[seen.count++].power = (double)CLUSTER_RAYS * drawn->power[tap->first_ray];
    }
  return seen;
}

static double polynomial(double x, double a, double b, double c, double d) {
  return a + b * x + c * x * x + d * x * x * x;
}

static double ray_spread_deg(const Scene *scene, uint32_t angle) {
  const Column *column = &scene->column;
  return (double[]){column->fit.cluster_asd_deg, column->cluster_asa_deg,
                    0.375 * pow(10, zenith_row(scene).mean), column->cluster_zsa_deg}[angle];
}

// The mean of a cluster's rays, or NaN if zeniths may have been folded at a pole.
static double centre_deg(const Scene *scene, const Clusters *drawn, uint32_t first_ray, uint32_t angle) {
  const float *rays = drawn->angles_deg[angle] + first_ray;
  double sum = 0;
  for (uint32_t ray = 0; ray < CLUSTER_RAYS; ray++) {
    assert_true(angle < ZOD || (rays[ray] >= 0 && rays[ray] <= 180));
    if (angle >= ZOD && fabs(rays[ray] - 90.0) > 90 - ray_spread_deg(scene, angle))
      return NAN;
    sum += remainder(rays[ray] - rays[0], 360);
  }
  return rays[0] + sum / CLUSTER_RAYS;
}

// Tables 7.5-3 and 7.5-5: every offset comes once, in its own sub-cluster.
static void check_offsets(const Scene *scene, const Clusters *drawn, const RayTap *tap, uint32_t angle) {
  static const uint32_t subclusters[] = {0, 0, 0, 0, 1, 1, 2, 2, 1, 0};
  double centre = centre_deg(scene, drawn, tap->first_ray, angle), spread_deg = ray_spread_deg(scene, angle);
  uint32_t found = 0;
  for (uint32_t ray = 0; !isnan(centre) && ray < CLUSTER_RAYS; ray++) {
    double offset = remainder(drawn->angles_deg[angle][tap->first_ray + ray] - centre, 360) / spread_deg;
    uint32_t pair = 0;
    while (pair < 9 && fabs(offset) > (ray_offsets[pair] + ray_offsets[pair + 1]) / 2)
      pair++;
    assert_near(fabs(offset), ray_offsets[pair], 2e-4 / spread_deg);
    assert_true(tap->rays == CLUSTER_RAYS || subclusters[pair] == (ray < 10 ? 0u : ray < 16 ? 1u : 2u));
    found |= 1u << (2 * pair + (offset < 0));
  }
  assert_true(isnan(centre) || found == (1u << CLUSTER_RAYS) - 1);
}

static void check_taps(const Scene *scene, const Clusters *drawn) {
  Seen seen = see_clusters(scene, drawn);
  const double *delay = scene->column.cluster_delay_ns;
  double step_ns = 1.28 * fmax(delay[0], delay[1] - delay[2] * log10(floored_ghz(scene)));
  double k = scene->column.state == STATE_LOS ? pow(10, seen.k_db / 10) : 0, total = 0, strongest = 0;
  for (uint32_t n = 0; n < seen.count; n++) {
    const RayTap *tap = seen.at[n].tap;
    uint32_t stronger = 0;
    for (uint32_t other = 0; other < seen.count; other++)
      stronger += seen.at[other].power > seen.at[n].power;
    assert_int_equal(seen.at[n].is_split, stronger < 2);
    for (uint32_t part = 0; seen.at[n].is_split && part < 3; part++) {
      assert_int_equal(tap[part].rays, ((uint32_t[]){10, 6, 4}[part]));
      assert_near(tap[part].delay_ns - tap->delay_ns, part * step_ns, 0.01);
    }
    for (uint32_t angle = 0; angle < ANGLES; angle++)
      check_offsets(scene, drawn, tap, angle);
    total += seen.at[n].power;
    strongest = fmax(strongest, seen.at[n].power);
  }
  for (uint32_t n = 0; n < seen.count; n++)
    assert_true(seen.at[n].power > 0.99999 * pow(10, -2.5) * strongest);
  // The direct ray counts once, and only clusters 25 dB below the strongest cluster are missing.
  assert_near(seen.direct_power, k / (k + 1), 1e-5);
  double most_cut = ((double)scene->column.clusters - seen.count) * pow(10, -2.5) * strongest;
  assert_near(1 / (k + 1) - total, most_cut / 2, most_cut / 2 + 1e-5);
}

static void clusters_have_their_powers_subclusters_and_ray_offsets(void **state) {
  (void)state;
  Clusters drawn;
  for (size_t column = 0; column < COUNT_OF(release_16); column++)
    for (unsigned bits = 0; bits < 4; bits++) {
      Scene scene;
      open_scene(&scene, (Setting){column, bits & 1 ? 19 : 16, bits & 2 ? 28 : 0.8, 80, 4.5, 0, bits & 2});
      const LinkStatistics *table = &scene.tables.states[scene.column.state];
      // Sampling would not show an error in the third digit of these.
      assert_int_equal(table->clusters, scene.column.clusters);
      assert_near(table->azimuth_scaling, scene.column.angle_scaling[0], 1e-6);
      assert_near(table->zenith_scaling, scene.column.angle_scaling[1], 1e-6);
      assert_near(table->delay_scaling, scene.column.delay_scaling, 1e-6);
      for (uint32_t drop = 0; drop < 10; drop++) {
        RayPath path = path_of(&scene, drop, 0);
        draw_clusters(one_thread(), &path, &drawn);
        check_taps(&scene, &drawn);
      }
      close_scene(&scene);
    }
}

typedef struct {
  Mean gap, shadowing, shadowing_square, side[ANGLES], scatter[ANGLES], xpr, xpr_square, phase[4], coupling;
} Tally;

// Steps 5 and 6, from the first two clusters. The gap between the least two of N exponential values has the
// mean 1 / (N - 1). The cut would take either only after a draw of some 4 sigma.
static void tally_delays(const Scene *scene, const Clusters *drawn, const Seen *seen, Tally *tally) {
  const Column *column = &scene->column;
  double for_k = column->state == STATE_LOS ? polynomial(seen->k_db, 0.7705, -0.0433, 0.0002, 0.000017) : 1;
  double gap = (seen->at[1].tap->delay_ns - seen->at[0].tap->delay_ns) * for_k /
               (column->delay_scaling * drawn->parameters[LSP_DS]);
  double shadowing_db =
      10 * log10(seen->at[1].power / seen->at[0].power * exp(gap * (column->delay_scaling - 1)));
  add(&tally->gap, gap * (column->clusters - 1));
  add(&tally->shadowing, shadowing_db);
  add(&tally->shadowing_square, shadowing_db * shadowing_db / 2);
}

// Step 7. A cluster lies at +-(its distance) + N(0, spread / 7) from the centre. With line of sight the first
// cluster's scatter adds to that. Only clusters that cannot reach a pole or wrap around are counted.
static void tally_angle(const Scene *scene, const Clusters *drawn, const Seen *seen, uint32_t angle,
                        Tally *tally) {
  bool los = scene->column.state == STATE_LOS;
  double azimuth_deg = atan2(0.8, 0.6) * 180 / HALF_TURN,
         zenith_deg = atan2(scene->distance_m, scene->ue_m - scene->mast_m) * 180 / HALF_TURN;
  double middle_deg = (double[]){azimuth_deg, azimuth_deg + 180, zenith_deg + zenith_row(scene).offset_deg,
                                 scene->column.state == STATE_INDOOR ? 90 : 180 - zenith_deg}[angle];
  double spread_deg = drawn->parameters[LSP_ASD + angle], peak = seen->at[0].power + seen->direct_power;
  uint32_t n = 1 + (uint32_t)tally->xpr.count % (seen->count - 1);
  for (uint32_t other = 1; other < seen->count; other++)
    peak = fmax(peak, seen->at[other].power);
  if (los && peak > seen->at[0].power + seen->direct_power)
    return; // the first cluster then has a distance too, which shifts the others
  double fall = -log(seen->at[n].power / peak);
  double for_k = !los          ? 1
                 : angle < ZOD ? polynomial(seen->k_db, 1.1035, -0.028, -0.002, 0.0001)
                               : polynomial(seen->k_db, 1.3086, 0.0339, -0.0077, 0.0002);
  double away =
      (angle < ZOD ? 2 / 1.4 * sqrt(fall) : fall) / (for_k * scene->column.angle_scaling[angle >= ZOD]);
  double variance = (los ? 2 : 1) / 49.0;
  if (los && !isnan(centre_deg(scene, drawn, 0, angle)))
    assert_near(remainder(centre_deg(scene, drawn, 0, angle) - middle_deg, 360), 0, 1e-3);
  double room_deg = angle < ZOD ? 180 : 90 - fabs(middle_deg - 90) - 3.2 * ray_spread_deg(scene, angle);
  if (spread_deg * (away + 5 * sqrt(variance)) > room_deg || away < 3 * sqrt(variance))
    return;
  double found = remainder(centre_deg(scene, drawn, n * CLUSTER_RAYS, angle) - middle_deg, 360) / spread_deg;
  double scatter = found - copysign(away, found);
  add(&tally->side[angle], found > 0);
  add(&tally->scatter[angle], scatter * scatter / variance);
}

// Steps 8 to 10.
static void tally_ray(const Scene *scene, const RayPath *path, const Clusters *drawn, uint32_t ray,
                      Tally *tally) {
  RayConstants constants = ray_constants(path, drawn);
  RayPolarisation it = ray_polarisation(&constants, ray);
  double xpr = (-20 * log10((double)it.cross) - scene->column.xpr_db[0]) / scene->column.xpr_db[1];
  add(&tally->xpr, xpr);
  add(&tally->xpr_square, xpr * xpr);
  for (uint32_t i = 0; i < 4; i++)
    add(&tally->phase[i],
        sin(2 * HALF_TURN * it.turns[i]) + cos(2 * HALF_TURN * (it.turns[i] - it.turns[(i + 1) % 4])));
  add(&tally->coupling, remainder(drawn->angles_deg[AOD][ray] - centre_deg(scene, drawn, 0, AOD), 360) *
                            remainder(drawn->angles_deg[AOA][ray] - centre_deg(scene, drawn, 0, AOA), 360));
}

static void delays_angles_and_rays_follow_their_distributions(void **state) {
  (void)state;
  Clusters drawn;
  for (size_t column = 0; column < COUNT_OF(release_16); column++) {
    Scene scene;
    open_scene(&scene, (Setting){column, 16, 28, 60, 7.5, 0, false});
    Tally tally = {0};
    for (uint32_t drop = 0; drop < 1500; drop++) {
      RayPath path = path_of(&scene, drop, 0);
      draw_clusters(one_thread(), &path, &drawn);
      Seen seen = see_clusters(&scene, &drawn);
      if (seen.count < 2 || seen.at[0].tap->delay_ns > 0)
        continue;
      tally_delays(&scene, &drawn, &seen, &tally);
      for (uint32_t angle = 0; angle < ANGLES; angle++)
        tally_angle(&scene, &drawn, &seen, angle, &tally);
      tally_ray(&scene, &path, &drawn, drop % CLUSTER_RAYS, &tally);
    }
    assert_mean(tally.gap, 1);
    assert_mean(tally.shadowing, 0);
    assert_mean(tally.shadowing_square, pow(scene.column.cluster_shadowing_db, 2));
    assert_mean(tally.xpr, 0);
    assert_mean(tally.xpr_square, 1);
    assert_mean(tally.coupling, 0);
    for (uint32_t angle = 0; angle < ANGLES; angle++) {
      assert_true(tally.scatter[angle].count >= 50);
      assert_mean(tally.side[angle], 0.5);
      assert_mean(tally.scatter[angle], 1);
      assert_mean(tally.phase[angle], 0);
    }
    close_scene(&scene);
  }
}

// The offset is too small in RMa for sampling to show it.
static void the_zenith_of_departure_has_the_tables_offset(void **state) {
  (void)state;
  for (size_t column = 0; column < COUNT_OF(release_16); column++)
    for (unsigned bits = 0; bits < 8; bits++) {
      Scene scene;
      open_scene(&scene, (Setting){column, 16, bits & 1 ? 28 : 0.8, bits & 2 ? 400 : 20,
                                   bits & 2 ? 16.5 : 1.5, 0, bits & 4});
      RayPath path = path_of(&scene, 0, 0);
      assert_near(zod_offset_deg(&path), zenith_row(&scene).offset_deg, 1e-3);
      close_scene(&scene);
    }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(parameters_have_the_tables_means_sigmas_and_cross_correlations),
      cmocka_unit_test(drawn_parameters_are_jointly_normal),
      cmocka_unit_test(normals_are_correlated_in_space_over_the_tables_distances),
      cmocka_unit_test(clusters_have_their_powers_subclusters_and_ray_offsets),
      cmocka_unit_test(delays_angles_and_rays_follow_their_distributions),
      cmocka_unit_test(the_zenith_of_departure_has_the_tables_offset),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
