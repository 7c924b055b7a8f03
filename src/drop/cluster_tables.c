#include "drop/cluster_tables.h"

#include "drop/propagation.h"

enum {
  UMA_LOS,
  UMA_NLOS,
  UMA_O2I,
  UMI_LOS,
  UMI_NLOS,
  UMI_O2I,
  RMA_LOS,
  RMA_NLOS,
  RMA_O2I,
  INH_LOS,
  INH_NLOS,
  COLUMNS
};

#define MEAN(lsp) (LSP_##lsp)
#define SIGMA(lsp) (LSPS + LSP_##lsp)
#define DISTANCE_M(lsp) (2 * LSPS + LSP_##lsp)
#define CROSS(later, earlier) ((3 + LSP_##later) * LSPS + LSP_##earlier)
enum {
  XPR_DB = (3 + LSPS) * LSPS,
  XPR_SIGMA_DB,
  CLUSTER_COUNT,
  DELAY_SCALING,
  CLUSTER_SHADOWING_DB,
  CLUSTER_DS_NS,
  CLUSTER_ASD_DEG,
  CLUSTER_ASA_DEG,
  CLUSTER_ZSA_DEG,
  AZIMUTH_SCALING,
  ZENITH_SCALING,
  PARAMETERS
};

#define MIN_CLUSTER_DS_NS 0.25 // Table 7.5-6

static const struct {
  enum { VALUE, SLOPE } term;
  int parameter;
  double values[COLUMNS];
} rows[] = {
#include "data/cluster_statistics.inc"
};

static const struct {
  int release, column, parameter;
  double value, slope;
} changes[] = {
#include "data/cluster_releases.inc"
};

// Table 7.5-3 has each offset with both signs. Table 7.5-5 gives the order.
static const float ray_offsets[CLUSTER_RAYS / 2] = {0.0447f, 0.1413f, 0.2492f, 0.3715f, 2.1551f,
                                                    0.5129f, 0.6797f, 1.5195f, 0.8844f, 1.1481f};

// Notes 6 and 7 of Table 7.5-6: lower frequencies take the values of 6 GHz, or in UMi of 2 GHz.
static float log_frequency(Choice model, double frequency_ghz) {
  return strict_log10((float)((model != MODEL_UMA) + fmax(frequency_ghz, model == MODEL_UMI ? 2 : 6)));
}

static void read_column(double values[PARAMETERS], int column, const Scenario *scenario) {
  double decades = log_frequency(scenario->propagation.model, scenario->carrier.frequency_ghz);
  for (size_t i = 0; i < COUNT_OF(rows); i++)
    values[rows[i].parameter] += rows[i].values[column] * (rows[i].term == SLOPE ? decades : 1);
  for (size_t i = 0; i < COUNT_OF(changes); i++)
    if (changes[i].release == scenario->propagation.release && changes[i].column == column)
      values[changes[i].parameter] = changes[i].value + changes[i].slope * decades;
}

// In double, as InH's matrix with line of sight is nearly singular. False if it is not positive definite.
static bool factorise_correlations(const double *cross, float mixing[LSPS][LSPS]) {
  double factor[LSPS][LSPS];
  for (int row = 0; row < LSPS; row++)
    for (int column = 0; column <= row; column++) {
      double rest = row == column ? 1 : cross[row * LSPS + column];
      for (int k = 0; k < column; k++)
        rest -= factor[row][k] * factor[column][k];
      if (row == column && rest <= 0)
        return false;
      factor[row][column] = row == column ? sqrt(rest) : rest / factor[column][column];
      mixing[row][column] = (float)factor[row][column];
    }
  return true;
}

static bool build_statistics(LinkStatistics *it, int column, const Scenario *scenario) {
  double values[PARAMETERS] = {0};
  read_column(values, column, scenario);
  *it = (LinkStatistics){.xpr_db = (float)values[XPR_DB],
                         .xpr_sigma_db = (float)values[XPR_SIGMA_DB],
                         .clusters = (uint32_t)values[CLUSTER_COUNT],
                         .delay_scaling = (float)values[DELAY_SCALING],
                         .cluster_shadowing_db = (float)values[CLUSTER_SHADOWING_DB],
                         .cluster_delay_ns = (float)fmax(values[CLUSTER_DS_NS], MIN_CLUSTER_DS_NS),
                         .cluster_spread_deg = {[AOD] = (float)values[CLUSTER_ASD_DEG],
                                                [AOA] = (float)values[CLUSTER_ASA_DEG],
                                                [ZOA] = (float)values[CLUSTER_ZSA_DEG]},
                         .azimuth_scaling = (float)values[AZIMUTH_SCALING],
                         .zenith_scaling = (float)values[ZENITH_SCALING]};
  for (int lsp = 0; lsp < LSPS; lsp++) {
    it->mean[lsp] = (float)values[MEAN(SF) + lsp];
    it->sigma[lsp] = (float)values[SIGMA(SF) + lsp];
    it->distance_m[lsp] = (float)values[DISTANCE_M(SF) + lsp];
  }
  return factorise_correlations(&values[CROSS(SF, SF)], it->mixing);
}

static Panel build_panel(int64_t port_rows, int64_t port_columns, const PanelSettings *settings) {
  uint32_t positions = (uint32_t)(port_rows * port_columns),
           polarisations = (uint32_t)settings->polarisations;
  return (Panel){(uint32_t)port_rows,
                 (uint32_t)port_columns,
                 polarisations,
                 positions,
                 positions * polarisations,
                 (uint32_t)(settings->columns / port_columns),
                 (float)settings->column_spacing_wavelengths};
}

BeamGrid beam_grid(const Panel *panel, uint32_t oversampling) {
  return (BeamGrid){panel->rows > 1 ? oversampling * panel->rows : 1,
                    panel->columns > 1 ? oversampling * panel->columns : 1};
}

bool cluster_model_build(ClusterModel *model, ClusterTables *tables, const Network *network, Error *error) {
  const Scenario *scenario = &network->scenario;
  const PanelSettings *sector = &scenario->sector.panel, *ue = &scenario->ue.panel;
  double waves_per_m = scenario->carrier.frequency_ghz * 1e9 / SPEED_OF_LIGHT_M_S,
         waves_per_slot_kmh = waves_per_m * network->slot_s / 3.6;
  *model = (ClusterModel){.tables = tables,
                          .sector = build_panel(sector->port_rows, port_columns(sector), sector),
                          .ue = build_panel(ue->rows, ue->columns, ue),
                          .ue_azimuth_deg = isnan(ue->azimuth_deg)
                                                ? -1.0f
                                                : (float)(ue->azimuth_deg + 360 * (ue->azimuth_deg < 0)),
                          .ue_tilt_deg = (float)ue->tilt_deg,
                          .log10_frequency = log_frequency(MODEL_UMA, scenario->carrier.frequency_ghz),
                          .zod_offset_per_m = scenario->propagation.release == 14 ? 0.0f : 0.07f,
                          .waves_per_m = waves_per_m,
                          .half_subcarrier_ghz = 0.5e-6 * (double)scenario->carrier.subcarrier_khz,
                          .waves_per_slot = (float)(scenario->ue.speed_kmh * waves_per_slot_kmh),
                          .car_waves_per_slot = (float)(scenario->ue.car_speed_kmh * waves_per_slot_kmh)};
  if (scenario->mimo.precoding == PRECODING_BEAMS)
    model->attachment_beams = beam_grid(&model->sector, (uint32_t)scenario->mimo.beam_oversampling);
  for (int ray = 0; ray < CLUSTER_RAYS; ray++)
    tables->ray_offsets[ray] = ray % 2 ? -ray_offsets[ray / 2] : ray_offsets[ray / 2];
  static const int first_columns[] = {
      [MODEL_UMA] = UMA_LOS, [MODEL_UMI] = UMI_LOS, [MODEL_RMA] = RMA_LOS, [MODEL_INH] = INH_LOS};
  for (int state = 0, first = first_columns[scenario->propagation.model]; state < LINK_STATES; state++)
    if (first + state < COLUMNS && !build_statistics(&tables->states[state], first + state, scenario))
      return refuse_key(scenario, "propagation.release", error,
                        "has no valid cross-correlations for propagation.model = %s.",
                        scenario_value(scenario, "propagation.model").text);
  return true;
}
