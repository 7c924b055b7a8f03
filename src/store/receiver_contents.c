#include "store/receiver_contents.h"

#include "store/contents.h"

#include <stdlib.h>

// A member of each receiver's struct, or `width` of them along `axis`.
typedef struct {
  const char *name, *units, *long_name;
  size_t offset;
  const char *axis;
  size_t width, step_bytes;
} Column;

static void add_column(H5File *file, Column column, ValueType type, const void *items, size_t item_bytes,
                       size_t count) {
  size_t width = column.axis ? column.width : 1, size = type_size(type);
  char *values = allocate(count * width, size, &file->error);
  for (size_t i = 0; values && i < count * width; i++)
    memcpy(values + i * size,
           (const char *)items + i / width * item_bytes + column.offset + i % width * column.step_bytes,
           size);
  if (values)
    h5_add_dataset(file,
                   &(DatasetSpec){textf("/receiver/%s", column.name).text,
                                  column.units,
                                  column.long_name,
                                  type,
                                  column.axis ? 2 : 1,
                                  {count, width},
                                  {"receiver", column.axis}},
                   values);
  free(values);
}

static void add_bounded(H5File *file, Column column, const Summary *summary) {
  static const char *const endings[][2] = {{"", ""},
                                           {"_low", ": low end of the 95% confidence interval"},
                                           {"_high", ": high end of the 95% confidence interval"}};
  for (size_t part = 0; part < COUNT_OF(endings); part++) {
    ShortText name = textf("%s%s", column.name, endings[part][0]),
              long_name = textf("%s%s", column.long_name, endings[part][1]);
    add_column(file,
               (Column){name.text, column.units, long_name.text, column.offset + part * sizeof(double),
                        column.axis, column.width, sizeof(Bounded)},
               TYPE_DOUBLE, summary->receivers, sizeof(ReceiverSummary), summary->receiver_count);
  }
}

static void add_statistics(H5File *file, const Summary *summary) {
  double starts_db[INR_BINS];
  for (size_t bin = 0; bin < INR_BINS; bin++)
    starts_db[bin] = FIRST_INR_BIN_DB + INR_BIN_DB * (double)bin;
  h5_add_dataset(
      file,
      &(DatasetSpec){
          "/receiver/inr_bin_db", "dB", "I/N at the start of the bin", TYPE_DOUBLE, 1, {INR_BINS}, {NULL}},
      starts_db);
  h5_add_dataset(
      file,
      &(DatasetSpec){"/receiver/tail_share", "1", "share of the time", TYPE_DOUBLE, 1, {TAIL_SHARES}, {NULL}},
      tail_shares);
  static const Column bounded[] = {
      {"mean_inr_db", "dB", "mean interference over noise", .offset = offsetof(ReceiverSummary, mean_inr_db)},
      {"exceedance", "1", "share of the time above the criterion",
       .offset = offsetof(ReceiverSummary, exceedance)},
      {"tail_inr_db", "dB", "I/N exceeded for that share of the time", offsetof(ReceiverSummary, tail_inr_db),
       "tail_share", .width = TAIL_SHARES}};
  for (size_t i = 0; i < COUNT_OF(bounded); i++)
    add_bounded(file, bounded[i], summary);
  add_column(file,
             (Column){"inr_histogram", "1", "samples by I/N", offsetof(ReceiverSummary, counts), "inr_bin_db",
                      INR_BINS, sizeof(int64_t)},
             TYPE_INT64, summary->receivers, sizeof(ReceiverSummary), summary->receiver_count);
}

static ShortText label_of(const void *scenario, uint32_t index) {
  return receiver_label(scenario, index);
}

#define SETTING(member) .offset = offsetof(ReceiverSettings, member)

void add_receivers(H5File *file, const Network *network, const Summary *summary) {
  static const Column settings[] = {
      {"x_m", "m", "position, east", SETTING(east_m)},
      {"y_m", "m", "position, north", SETTING(north_m)},
      {"height_m", "m", "antenna height", SETTING(height_m)},
      {"azimuth_deg", "degree", "boresight, clockwise from north", SETTING(azimuth_deg)},
      {"elevation_deg", "degree", "boresight, above the horizon", SETTING(elevation_deg)},
      {"protection_inr_db", "dB", "protection criterion", SETTING(protection_inr_db)}};
  const List *receivers = &network->scenario.receivers;
  if (!receivers->count)
    return;
  h5_add_index(file, "/receiver/receiver", AXIS_VICTIM, receivers->count);
  for (size_t i = 0; i < COUNT_OF(settings); i++)
    add_column(file, settings[i], TYPE_DOUBLE, receivers->items, sizeof(ReceiverSettings), receivers->count);
  add_labels(file, "/receiver/name", "name", "receiver",
             (Labels){label_of, &network->scenario, (uint32_t)receivers->count});
  if (summary->receiver_count)
    add_statistics(file, summary);
}
