// A list of UEs. Equal rows stay, since several UEs may share a spot.
#include "network/list_cells.h"
#include "network/list_limits.h"
#include "network/list_survey.h"
#include "network/lists.h"

#include <math.h>
#include <stdlib.h>

static bool add_ue(ListFile *list, const Projection *projection, UeSettings *settings, Box *extent,
                   Error *error) {
  PositionSettings ue = {.height_m = settings->height_m, .weight = NAN};
  if (settings->positions.count == MAX_UES)
    return refuse(error, "%s:%zu: a run may have %d UEs.", list->table.path, list->table.row.line, MAX_UES);
  if (!read_position(list, &ue.x_m, &ue.y_m, error) ||
      (list->geographic && !project_row(list, projection, &ue, error)) ||
      (cell_is_given(list, COLUMN_HEIGHT) && !read_cell(list, COLUMN_HEIGHT, &ue.height_m, error)) ||
      !read_weight(list, &ue, error) || !grow_list(&settings->positions, sizeof ue, error))
    return false;
  widen_box(extent, ue.x_m, ue.y_m);
  ((PositionSettings *)settings->positions.items)[settings->positions.count++] = ue;
  return true;
}

static bool read_list(ListFile *list, Survey *survey, const char *text, const Projection *projection,
                      Scenario *scenario, Error *error) {
  UeSettings *settings = &scenario->ue;
  if (!open_list(list, text, settings->file, error) || !start_survey(survey, list, error))
    return false;
  if (list->geographic && !projection->known)
    return refuse(
        error,
        "%s gives latitudes and longitudes, but the network is in metres. Give the UEs as x_m and "
        "y_m, or the sectors in a layout.file with latitudes and longitudes, or set layout.origin_deg.",
        settings->file);
  Box extent = EMPTY_BOX;
  for (RowResult result; (result = table_next(&list->table, error)) != ROW_END;)
    if (result == ROW_FAILED || !add_ue(list, projection, settings, &extent, error) ||
        !survey_row(survey, list, scenario, error))
      return false;
  if (!settings->positions.count)
    return refuse(error, "%s has no UEs below its header on line %zu.", settings->file,
                  list->table.header.line);
  if (projection->known && !check_metres(list, extent, error))
    return false;
  describe_columns(list, settings->positions.count, "ue");
  return report_survey(survey, list, scenario, "ue", error);
}

bool import_ues(Scenario *scenario, const char *text, const Projection *projection, Error *error) {
  ListFile list = {.scenario = scenario,
                   .group = "ue",
                   .headers = &scenario->ue.columns,
                   .units = &scenario->ue.units,
                   .quantity_count = UE_QUANTITIES,
                   .first_for_optimiser = COLUMN_WEIGHT,
                   .end_for_optimiser = QUANTITIES,
                   .prefers_metres = !projection->known || scenario->layout.origin_deg.count};
  free(scenario->ue.positions.items);
  scenario->ue.positions = (List){0};
  Survey survey = {0};
  bool done = read_list(&list, &survey, text, projection, scenario, error);
  end_survey(&survey);
  table_close(&list.table);
  return done;
}
