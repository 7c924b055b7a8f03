#include "network/list_settings.h"

#include "network/antenna_cut.h"
#include "network/list_cells.h"
#include "network/list_limits.h"

#include <math.h>

void start_settings(SettingsReader *reader, const ListFile *list) {
  ShortText radiated = plain_column(list, COLUMN_EIRP);
  bool is_erp = has_stem(radiated.text, "erp") && !has_stem(radiated.text, "erpow erpwr eirp");
  reader->eirp_offset_db = is_erp ? DIPOLE_GAIN_DBI : 0;
}

static bool read_optional(ListFile *list, Quantity quantity, double *value, Error *error) {
  return !cell_is_given(list, quantity) || read_cell(list, quantity, value, error);
}

static bool read_eirp(ListFile *list, double offset_db, SectorSettings *sector, Error *error) {
  if (!(sector->power_is_eirp = cell_is_given(list, COLUMN_EIRP)))
    return true;
  bool read = read_cell(list, COLUMN_EIRP, &sector->power_dbm, error);
  sector->power_dbm += offset_db;
  return read;
}

// The electrical tilt is what the mechanical one leaves of the whole.
static bool read_elevation(ListFile *list, SectorSettings *sector, Error *error) {
  double elevation_deg = 0;
  if (!cell_is_given(list, COLUMN_ELEVATION))
    return true;
  if (!read_cell(list, COLUMN_ELEVATION, &elevation_deg, error))
    return false;
  sector->states_tilt = true;
  sector->electrical_tilt_deg = 0 - elevation_deg - sector->mechanical_tilt_deg;
  return fabs(sector->electrical_tilt_deg) <= 90 ||
         refuse_cell(list, COLUMN_ELEVATION, error, "which is over 90 degrees from the mechanical tilt.");
}

bool read_settings(SettingsReader *reader, ListFile *list, Scenario *scenario, SectorSettings *sector,
                   Error *error) {
  sector->index = sector->reuse_group = -1;
  sector->azimuth_deg = 0;
  sector->states_tilt = *cell_text(list, COLUMN_ELECTRICAL_TILT) != '\0';
  return read_optional(list, COLUMN_AZIMUTH, &sector->azimuth_deg, error) &&
         read_optional(list, COLUMN_HEIGHT, &sector->height_m, error) &&
         read_optional(list, COLUMN_POWER, &sector->power_dbm, error) &&
         read_optional(list, COLUMN_FEEDER_LOSS, &sector->feeder_loss_db, error) &&
         read_optional(list, COLUMN_ELECTRICAL_TILT, &sector->electrical_tilt_deg, error) &&
         read_optional(list, COLUMN_MECHANICAL_TILT, &sector->mechanical_tilt_deg, error) &&
         read_eirp(list, reader->eirp_offset_db, sector, error) && read_elevation(list, sector, error) &&
         read_limits(list, sector, error) &&
         (!cell_is_given(list, COLUMN_PATTERN_NAME) ||
          read_text_cell(list, COLUMN_PATTERN_NAME, scenario, &sector->pattern_name, error)) &&
         read_text_cell(list, COLUMN_SITE, scenario, &sector->site_id, error) &&
         read_antenna(list, scenario, &reader->antennas, &sector->antenna, error);
}
