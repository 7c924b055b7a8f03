#include "run/api_handles.h"
#include "store/datasets.h"

#include <stdlib.h>

bool list_contents(sectorsim_result *result, Error *error) {
  ShortText name;
  for (size_t i = 0; summary_metric(&result->run.summary, i, &name, &(Estimate){0}); i++)
    bytes_add_text(&result->metric_names, name.text);
  return bytes_ok(&result->metric_names, error) &&
         list_datasets(&result->run.output.file, &result->dataset_names, error);
}

void sectorsim_result_free(sectorsim_result *result) {
  if (!result)
    return;
  result->run.output.file.name = "the output"; // the caller's path may be gone
  run_free(&result->run);
  bytes_free(&result->dataset_names);
  bytes_free(&result->metric_names);
  free(result->table);
  free(result->plan);
  free(result->gains);
  free(result->crossings);
  free(result);
}

const char *sectorsim_result_error(const sectorsim_result *result) {
  return result->error.message;
}

const char *sectorsim_config(const sectorsim_result *result) {
  return result->plan ? result->plan : result->table ? "" : result->run.network.scenario.inputs->config_text;
}

const char *sectorsim_table(const sectorsim_result *result) {
  return result->table ? result->table : "";
}

const char *sectorsim_gains(const sectorsim_result *result) {
  return result->gains ? result->gains : "";
}

const char *sectorsim_until(const sectorsim_result *result) {
  return result->crossings ? result->crossings : "";
}

static bool is_check(const sectorsim_result *result) {
  return !result->table && !result->run.output.spec;
}

const char *sectorsim_backend(const sectorsim_result *result) {
  return is_check(result) ? result->run.backend.name : result->run.record.backend.text;
}

sectorsim_status sectorsim_size(sectorsim_result *result, const char *name, double *value) {
  result->error = (Error){0};
  if (is_check(result)) {
    const OutputSpec *spec = &result->run.job.output;
    const struct {
      const char *name;
      double value;
    } sizes[] = {{"sectors", spec->sectors},
                 {"ues", spec->ues},
                 {"resource_blocks", spec->rbs},
                 {"drops", spec->drops},
                 {"slots", spec->slots},
                 {"samples", sample_count(spec)},
                 {"working_bytes", (double)result->run.working_bytes},
                 {"summary_bytes", summary_bytes(spec)},
                 {"output_bytes", stored_bytes(spec)}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
      if (strcmp(sizes[i].name, name) == 0) {
        *value = sizes[i].value;
        return SECTORSIM_OK;
      }
  }
  error_set(&result->error, STATUS_BAD_INPUT, "the result has no size %s", name);
  return SECTORSIM_BAD_INPUT;
}

sectorsim_status sectorsim_file_image(sectorsim_result *result, const void **bytes, size_t *size) {
  result->error = (Error){0};
  Output *output = &result->run.output;
  if (output->spec && !output->on_disk)
    find_file_image(&output->file, bytes, size, &result->error);
  else
    error_set(&result->error, STATUS_BAD_INPUT, "the result is not that of a run or map in memory");
  return (sectorsim_status)result->error.status;
}

static const char *name_at(const Bytes *names, size_t index) {
  BytesReader reader = bytes_reader(names);
  while (index-- > 0 && reader.left)
    bytes_take_text(&reader);
  return bytes_take_text(&reader);
}

const char *sectorsim_dataset_name(const sectorsim_result *result, size_t index) {
  return name_at(&result->dataset_names, index);
}

const char *sectorsim_metric_name(const sectorsim_result *result, size_t index) {
  return name_at(&result->metric_names, index);
}

sectorsim_status sectorsim_describe(sectorsim_result *result, const char *name, sectorsim_dataset *dataset) {
  result->error = (Error){0};
  read_dataset(&result->run.output.file, name, dataset, NULL, 0, &result->error);
  return (sectorsim_status)result->error.status;
}

sectorsim_status sectorsim_read(sectorsim_result *result, const char *name, void *values, size_t bytes) {
  result->error = (Error){0};
  read_dataset(&result->run.output.file, name, &(sectorsim_dataset){0}, values, bytes, &result->error);
  return (sectorsim_status)result->error.status;
}

sectorsim_status sectorsim_metric(sectorsim_result *result, const char *name, double *value, double *ci95) {
  result->error = (Error){0};
  ShortText found;
  Estimate estimate;
  for (size_t i = 0; summary_metric(&result->run.summary, i, &found, &estimate); i++)
    if (strcmp(found.text, name) == 0) {
      *value = estimate.value;
      if (ci95)
        *ci95 = estimate.ci95;
      return SECTORSIM_OK;
    }
  error_set(&result->error, STATUS_BAD_INPUT, "the result has no metric %s", name);
  return SECTORSIM_BAD_INPUT;
}
