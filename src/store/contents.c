#include "store/contents.h"

#include <stdlib.h>

static ShortText axis_path(const Field *field, int axis) {
  int group_length = (int)(strrchr(field->path, '/') - field->path);
  return textf("%.*s/%s", group_length, field->path, axis_name(field->axes[axis]));
}

static void add_field(H5File *file, const Layout *layout, const OutputSpec *spec, const Field *field) {
  Batch whole = whole_batch(spec);
  Slab slab = field_slab(field, spec, &whole);
  DatasetSpec dataset = {field->path, field->units, field->long_name, field->type, slab.rank, {0}, {NULL}};
  for (int axis = 0; axis < slab.rank; axis++) {
    dataset.shape[axis] = slab.count[axis];
    dataset.axes[axis] = axis_name(field->axes[axis]);
    h5_add_index(file, axis_path(field, axis).text, field->axes[axis], dataset.shape[axis]);
  }
  h5_add_dataset(file, &dataset, NULL);
  if ((field->needs & HAS_RASTERS))
    georeference(file, &layout->projection, field->path);
}

static ShortText name_label(const void *layout, uint32_t sector) {
  return sector_label(layout, sector);
}

static ShortText antenna_label(const void *layout, uint32_t sector) {
  const char *antenna = ((const Layout *)layout)->sectors[sector].antenna, *slash = strrchr(antenna, '/');
  return textf("%s", slash ? slash + 1 : antenna);
}

void add_labels(H5File *file, const char *path, const char *long_name, const char *axis, Labels labels) {
  size_t width = 1;
  for (uint32_t i = 0; i < labels.count; i++)
    width = (size_t)fmax((double)width, (double)strlen(labels.label(labels.context, i).text) + 1);
  char *texts = allocate(labels.count, width, &file->error);
  if (!texts)
    return;
  for (uint32_t i = 0; i < labels.count; i++)
    snprintf(texts + i * width, width, "%s", labels.label(labels.context, i).text);
  h5_add_texts(file, &(DatasetSpec){path, "1", long_name, TYPE_BYTE, 1, {labels.count}, {axis}}, width,
               texts);
  free(texts);
}

void add_fields(H5File *file, const Layout *layout, const OutputSpec *spec) {
  if (has(spec, HAS_TDD))
    h5_add_group(file, UPLINK_GROUP);
  if (has(spec, HAS_RASTERS))
    add_map_axes(file, &spec->grid, &layout->projection);
  for (const Field *field = fields; field < fields + field_count; field++)
    if (field->path && has(spec, field->needs))
      add_field(file, layout, spec, field);
  if (layout->has_names)
    add_labels(file, "/sector/name", "name", "sector", (Labels){name_label, layout, layout->own_sectors});
  if (layout->pattern_count)
    add_labels(file, "/sector/antenna", "antenna", "sector",
               (Labels){antenna_label, layout, layout->own_sectors});
}

static bool is_first_with_axis(const OutputSpec *spec, const Field *field, int axis) {
  for (const Field *other = fields; other < field; other++)
    for (int i = 0; other->path && has(spec, other->needs) && i < MAX_RANK; i++)
      if (other->axes[i] == field->axes[axis] &&
          strcmp(axis_path(other, i).text, axis_path(field, axis).text) == 0)
        return false;
  return true;
}

void refill_axes(H5File *file, const OutputSpec *spec) {
  Batch whole = whole_batch(spec);
  for (const Field *field = fields; field < fields + field_count; field++) {
    Slab slab = field_slab(field, spec, &whole);
    for (int axis = 0; field->path && has(spec, field->needs) && axis < slab.rank; axis++)
      if (is_first_with_axis(spec, field, axis))
        h5_fill_index(file, axis_path(field, axis).text, field->axes[axis], slab.count[axis]);
  }
}

// NAME in the group, and NAME_ci95 if there are intervals. With no axis it is one number.
static void add_estimates(H5File *file, const char *group, const Summary *summary, const char *name,
                          const char *units, const char *long_name, const char *axis,
                          const Estimate *estimates, size_t count) {
  double values[PERCENTILES], half_widths[PERCENTILES];
  for (size_t i = 0; i < count; i++) {
    values[i] = estimates[i].value;
    half_widths[i] = estimates[i].ci95;
  }
  ShortText path = textf("%s/%s", group, name), description = textf("%s", long_name);
  DatasetSpec dataset = {path.text, units, description.text, TYPE_DOUBLE, axis != NULL, {count}, {axis}};
  h5_add_dataset(file, &dataset, values);
  text_append(&path, "_ci95");
  text_append(&description, ": half-width of the 95%% confidence interval");
  if (summary->has_intervals)
    h5_add_dataset(file, &dataset, half_widths);
}

static void add_distribution(H5File *file, const char *group, const Summary *summary,
                             const Distribution *distribution) {
  const char *name = distribution->name, *units = distribution->field->units,
             *what = distribution->field->long_name;
  add_estimates(file, group, summary, textf("%s_percentiles", name).text, units,
                textf("percentiles of %s", what).text, "percentile", distribution->percentiles, PERCENTILES);
  add_estimates(file, group, summary, textf("%s_mean", name).text, units, textf("mean %s", what).text, NULL,
                &distribution->mean, 1);

  ShortText bins = textf("%s_bin", name), bins_path = textf("%s/%s", group, bins.text),
            counts_path = textf("%s/%s_histogram", group, name);
  ShortText bins_name = textf("%s at the start of the bin", what),
            counts_name = textf("%s by %s",
                                (distribution->field->needs & HAS_RASTERS) ? "pixels"
                                : distribution->field->axes[1] == AXIS_UE  ? "UEs"
                                                                           : "sectors",
                                what);
  size_t count = distribution->bins;
  DatasetSpec starts = {bins_path.text, units, bins_name.text, TYPE_DOUBLE, 1, {count}, {NULL}};
  DatasetSpec counts = {counts_path.text, "1", counts_name.text, TYPE_INT64, 1, {count}, {bins.text}};
  h5_add_dataset(file, &starts, distribution->bin_starts);
  h5_add_dataset(file, &counts, distribution->counts);
}

static void add_counts(H5File *file, const char *group, const Counts *counts) {
  const Field *field = counts->field;
  const char *axis = axis_name(field->axes[2]);
  ShortText path = textf("%s%s", group, strrchr(field->path, '/'));
  h5_add_index(file, textf("%s/%s", group, axis).text, field->axes[2], counts->bins);
  h5_add_dataset(
      file, &(DatasetSpec){path.text, field->units, field->long_name, TYPE_INT64, 1, {counts->bins}, {axis}},
      counts->totals);
}

static void add_pairs(H5File *file, const Summary *summary) {
  int32_t victims[WORST_PAIRS], interferers[WORST_PAIRS];
  float levels_db[WORST_PAIRS];
  size_t count = summary->pair_count;
  for (size_t i = 0; i < count; i++) {
    victims[i] = (int32_t)summary->pairs[i].victim;
    interferers[i] = (int32_t)summary->pairs[i].interferer;
    levels_db[i] = summary->pairs[i].interference_db;
  }
  h5_add_index(file, "/summary/pair", AXIS_NONE, count);
  const char *long_name = "mean interference over signal";
  const DatasetSpec specs[] = {
      {"/summary/worst_victim", "1", "sector that suffers", TYPE_INT32, 1, {count}, {"pair"}},
      {"/summary/worst_interferer", "1", "sector that interferes", TYPE_INT32, 1, {count}, {"pair"}},
      {"/summary/worst_interference_db", "dB", long_name, TYPE_FLOAT, 1, {count}, {"pair"}}};
  h5_add_dataset(file, &specs[0], victims);
  h5_add_dataset(file, &specs[1], interferers);
  h5_add_dataset(file, &specs[2], levels_db);
}

static void add_direction(H5File *file, const char *group, const Summary *summary) {
  int32_t percents[PERCENTILES];
  for (int i = 0; i < PERCENTILES; i++)
    percents[i] = i + 1;
  h5_add_dataset(
      file,
      &(DatasetSpec){
          textf("%s/percentile", group).text, "percent", "percentile", TYPE_INT32, 1, {PERCENTILES}, {NULL}},
      percents);
  for (size_t i = 0; i < summary->distribution_count; i++)
    add_distribution(file, group, summary, &summary->distributions[i]);
  for (size_t i = 0; i < summary->counts_count; i++)
    add_counts(file, group, &summary->counts[i]);
  if (summary->pair_count)
    add_pairs(file, summary);
  for (const Figure *figure = summary->figures; figure < summary->figures + summary->figure_count; figure++)
    add_estimates(file, group, summary, figure->name, figure->units, figure->long_name, NULL,
                  &figure->estimate, 1);
}

void add_summary(H5File *file, const Summary *summary) {
  add_direction(file, "/summary", summary);
  if (summary->uplink)
    add_direction(file, UPLINK_GROUP "/summary", summary->uplink);
}
