// What is behind the handles of sectorsim.h. The command, which is built with the library, prints from these.
#pragma once

#include "run/run.h"
#include "sectorsim.h"

#include <locale.h>

struct sectorsim {
  ConfigSource source; // it owns the texts
  InputBundle rerun, added_files;
  RunContext context;
  Error error;
  sectorsim_on_message *on_message;
  sectorsim_on_progress *on_progress;
  sectorsim_should_stop *should_stop;
  void *user;
  locale_t c_locale, caller_locale; // a call runs in the first, and its callbacks in the second
};

struct sectorsim_result {
  Run run;
  Bytes dataset_names, metric_names;
  char *plan, *gains, *crossings;
  char *table; // of a sweep or a plan, whose `run` stays zeroed
  Error error;
};

// Every call on a simulator that can fail lies between these two.
Error *begin_call(sectorsim *simulator);
sectorsim_status end_call(sectorsim *simulator);

// Names the datasets and metrics of a finished run.
bool list_contents(sectorsim_result *result, Error *error);
