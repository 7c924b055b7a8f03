// What all of a list's columns hold, read or not. No table of headers is complete, so an unread column is
// judged by its values too.
#pragma once

#include "network/list_columns.h"

typedef struct {
  struct Profile *profiles; // by column
  // Rows that repeat another in all that is read: [0] in the unread columns too, [1] not.
  struct {
    size_t count, line, original_line;
  } repeats[2];
  Table original; // reads the repeated row again
} Survey;

// End it whatever the outcome.
bool start_survey(Survey *survey, const ListFile *list, Error *error);
void end_survey(Survey *survey);

// For the list's current row, if it is kept, or if it repeats the row at `original`.
bool survey_row(Survey *survey, const ListFile *list, Scenario *scenario, Error *error);
bool survey_repeat(Survey *survey, const ListFile *list, Cursor original, Error *error);

// Warns of unread columns that may matter, and adds to the scenario's column_uses. `defaults` is the group
// whose keys fill the gaps.
bool report_survey(const Survey *survey, const ListFile *list, Scenario *scenario, const char *defaults,
                   Error *error);
