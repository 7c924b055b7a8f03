#include "store/placeholders.h"

#include <stdlib.h>

enum { BLOCK_VALUES = 1 << 16 };

// A value has no data where the sum of its entries in `basis` is 0. Jobs with FTP are not resumed.
static const struct {
  const char *path, *basis;
} rules[] = {
    {"/sector/fairness", "/sector/throughput_mbps"},
    {"/sector/bler", "/sector/mcs_histogram"},
    {"/ue/effective_sinr_db", "/ue/rb_share"},
    {"/ue/outage", "/ue/rb_share"},
    {"/ue/tx_power_dbm", "/ue/rb_share"},
    {"/ue/bler", "/ue/blocks"},
    {"/ue/mean_mcs", "/ue/blocks"},
    {"/ue/baseline_effective_sinr_db", NULL}, // its RBs are not stored, but without any it is at the floor
};

static bool replace_in(H5File *file, const OutputSpec *spec, const Field *field, const Field *basis,
                       const Batch *drops, Error *error) {
  Slab slab = field_slab(field, spec, drops), basis_slab = basis ? field_slab(basis, spec, drops) : slab;
  size_t each = basis_slab.values / slab.values;
  float *values = allocate(slab.values + basis_slab.values, sizeof *values, error);
  if (!values)
    return false;
  float *entries = values + slab.values;
  h5_read(file, field->path, TYPE_FLOAT, &slab, values);
  if (basis)
    h5_read(file, basis->path, TYPE_FLOAT, &basis_slab, entries);
  for (size_t i = 0; i < slab.values; i++) {
    bool has_data = !basis && values[i] > effective_sinr_db(0);
    for (size_t entry = i * each; entry < (i + 1) * each; entry++)
      has_data |= entries[entry] != 0;
    values[i] = has_data ? values[i] : NAN;
  }
  if (h5_ok(file, error))
    h5_write(file, field->path, TYPE_FLOAT, &slab, values);
  free(values);
  return h5_ok(file, error);
}

bool replace_placeholders(H5File *file, const OutputSpec *spec, TaskRange range, const Callbacks *callbacks,
                          Error *error) {
  uint32_t first = (uint32_t)(range.first % spec->drops), end = first + (uint32_t)range.count;
  uint32_t step = divide_up(BLOCK_VALUES, spec->ues + spec->sectors);
  for (size_t i = 0; i < COUNT_OF(rules); i++) {
    const Field *field = find_field(rules[i].path),
                *basis = rules[i].basis ? find_field(rules[i].basis) : NULL;
    if (!has(spec, field->needs | (basis ? basis->needs : HAS_MAC)) ||
        is_baseline(spec, range.first) != !basis)
      continue;
    for (Batch drops = {.first_drop = first, .ues = spec->ues}; drops.first_drop < end;
         drops.first_drop += drops.drops) {
      drops.drops = min_u32(step, end - drops.first_drop);
      if (!may_continue(callbacks, error) || !replace_in(file, spec, field, basis, &drops, error))
        return false;
    }
  }
  return true;
}
