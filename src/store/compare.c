#include "store/compare.h"

#include "base/text_file.h"
#include "store/file_checks.h"
#include "store/provenance.h"

#include <stdlib.h>

#define BLOCK_BYTES ((size_t)4 << 20)

typedef struct {
  H5File files[2];
  char *blocks[2];
  Comparison *comparison;
} Pair;

typedef struct {
  hid_t id, type; // the type as stored, so that no conversion can hide a bit
  Slab whole;
} Dataset;

static void note_difference(Comparison *comparison, const char *path, ShortText detail) {
  mend_utf8(detail.text); // it may quote a damaged file
  if (comparison->differing < MAX_NAMED_DIFFERENCES) {
    comparison->differences[comparison->differing].dataset = textf("/%s", path);
    comparison->differences[comparison->differing].detail = detail;
  }
  comparison->differing++;
}

static Dataset open_dataset(H5File *file, const char *path) {
  Dataset dataset = {.id = h5_check(file, H5Dopen2(file->id, path, H5P_DEFAULT))};
  dataset.type = h5_check(file, H5Dget_type(dataset.id));
  hid_t space = h5_check(file, H5Dget_space(dataset.id));
  hsize_t shape[H5S_MAX_RANK];
  int rank = H5Sget_simple_extent_dims(space, shape, NULL);
  H5T_class_t kind = H5Tget_class(dataset.type);
  bool plain = kind == H5T_INTEGER || kind == H5T_FLOAT || h5_is_complex(dataset.type) ||
               (kind == H5T_STRING && !H5Tis_variable_str(dataset.type));
  if (!plain || rank < 0 || rank > MAX_RANK || H5Tget_size(dataset.type) > BLOCK_BYTES)
    error_set(&file->error, STATUS_BAD_INPUT, "%s: /%s is not a dataset that sectorsim writes", file->name,
              path);

  else
    dataset.whole = (Slab){.rank = rank, .values = (size_t)H5Sget_simple_extent_npoints(space)};
  for (int axis = 0; axis < dataset.whole.rank; axis++)
    dataset.whole.count[axis] = shape[axis];
  H5Sclose(space);
  return dataset;
}

static ShortText spell_indices(const size_t *indices, int rank) {
  ShortText text = textf("[");
  for (int axis = 0; axis < rank; axis++)
    text_append(&text, "%s%zu", axis ? ", " : "", indices[axis]);
  text_append(&text, "]");
  return text;
}

static ShortText spell_stored(hid_t type, const char *bytes) {
  size_t size = H5Tget_size(type);
  if (h5_is_complex(type)) {
    Complex z;
    memcpy(&z, bytes, sizeof z);
    return textf("%.9g%+.9gj", z.re, z.im);
  }
  if (H5Tget_class(type) == H5T_STRING || size > sizeof(double))
    return textf("\"%.*s\"", (int)size, bytes);
  double value = 0;
  memcpy(&value, bytes, size);
  H5Tconvert(type, H5T_NATIVE_DOUBLE, 1, &value, NULL, H5P_DEFAULT);
  return textf(size == 4 && H5Tget_class(type) == H5T_FLOAT ? "%.9g" : "%.17g", value);
}

// The largest slab of at most `most` values that runs on from value number `first`.
static Slab block_at(const Slab *whole, size_t first, size_t most) {
  Slab block = {.rank = whole->rank, .values = 1};
  bool open = true;
  for (int axis = whole->rank - 1; axis >= 0; axis--) {
    block.start[axis] = first % whole->count[axis];
    first /= whole->count[axis];
    size_t left = whole->count[axis] - block.start[axis], room = open ? most / block.values : 1;
    block.count[axis] = left < room ? left : room;
    block.values *= block.count[axis];
    open = open && block.count[axis] == whole->count[axis];
  }
  return block;
}

static bool read_blocks(Pair *pair, const Dataset datasets[2], const Slab *block) {
  bool read = true;
  for (int side = 0; side < 2; side++) {
    H5File *file = &pair->files[side];
    hid_t memory_space, file_space;
    h5_select(file, datasets[side].id, block, &memory_space, &file_space);
    read &= h5_check(file, H5Dread(datasets[side].id, datasets[side].type, memory_space, file_space,
                                   H5P_DEFAULT, pair->blocks[side])) >= 0;
    H5Sclose(memory_space);
    H5Sclose(file_space);
  }
  return read;
}

static void compare_values(Pair *pair, const char *path, const Dataset datasets[2]) {
  const Slab *whole = &datasets[0].whole;
  size_t size = H5Tget_size(datasets[0].type), differing = 0;
  ShortText first = {""};
  for (size_t done = 0; done < whole->values;) {
    Slab block = block_at(whole, done, BLOCK_BYTES / size);
    if (!read_blocks(pair, datasets, &block))
      return;
    bool equal = memcmp(pair->blocks[0], pair->blocks[1], block.values * size) == 0;
    for (size_t i = 0; !equal && i < block.values; i++) {
      const char *a = pair->blocks[0] + i * size, *b = pair->blocks[1] + i * size;
      if (memcmp(a, b, size) != 0 && !differing++)
        first =
            textf("%s: %s against %s", spell_indices(block_at(whole, done + i, 1).start, whole->rank).text,
                  spell_stored(datasets[0].type, a).text, spell_stored(datasets[0].type, b).text);
    }
    done += block.values;
  }
  if (differing)
    note_difference(pair->comparison, path,
                    textf("%zu of %zu values differ, first at %s", differing, whole->values, first.text));
}

static void compare_datasets(Pair *pair, const char *path) {
  Dataset datasets[2] = {open_dataset(&pair->files[0], path), open_dataset(&pair->files[1], path)};
  const Slab *a = &datasets[0].whole, *b = &datasets[1].whole;
  if (memcmp(a->count, b->count, sizeof a->count) != 0 || a->values != b->values)
    note_difference(pair->comparison, path,
                    textf("the shapes differ: %s against %s", spell_indices(a->count, a->rank).text,
                          spell_indices(b->count, b->rank).text));
  else if (H5Tequal(datasets[0].type, datasets[1].type) <= 0)
    note_difference(pair->comparison, path, textf("the types differ"));
  else
    compare_values(pair, path, datasets);
  for (int side = 0; side < 2; side++) {
    H5Tclose(datasets[side].type);
    H5Dclose(datasets[side].id);
  }
}

static bool is_dataset(H5File *file, const char *path) {
  if (!h5_exists(file, path))
    return false;
  hid_t object = h5_check(file, H5Oopen(file->id, path, H5P_DEFAULT));
  bool dataset = H5Iget_type(object) == H5I_DATASET;
  H5Oclose(object);
  return dataset;
}

typedef struct {
  Pair *pair;
  int side;
} Walk;

// Earlier versions did not write these. /aggressor follows from the config, and the figures from two others.
static bool predates(H5File *file, const char *path) {
  if (strncmp(path, "aggressor/", strlen("aggressor/")) == 0)
    return !h5_exists(file, "aggressor");
  char *version = strncmp(path, "summary/channel_", strlen("summary/channel_")) == 0
                      ? h5_get_text(file, "/", "sectorsim_version")
                      : NULL;
  bool earlier = version && strcmp(version, "0.2.0") == 0;
  free(version);
  return earlier;
}

static herr_t visit(hid_t root, const char *path, const H5L_info_t *link, void *context) {
  (void)root, (void)link;
  const Walk *walk = context;
  Pair *pair = walk->pair;
  if (strncmp(path, "run/", 4) == 0 || strstr(path, NETCDF_COPY) ||
      !is_dataset(&pair->files[walk->side], path))
    return 0;
  bool in_both = is_dataset(&pair->files[1 - walk->side], path);
  if (!in_both && predates(&pair->files[1 - walk->side], path))
    return 0;
  pair->comparison->datasets += !in_both || walk->side == 0;
  if (!in_both)
    note_difference(pair->comparison, path, textf("only in %s", pair->files[walk->side].name));
  else if (walk->side == 0)
    compare_datasets(pair, path);
  return pair->files[0].error.status != STATUS_OK || pair->files[1].error.status != STATUS_OK;
}

static void add_note(Comparison *comparison, ShortText note) {
  mend_utf8(note.text);
  comparison->notes[comparison->note_count++] = note;
}

static void compare_text(Pair *pair, const char *attribute) {
  char *texts[2] = {h5_get_text(&pair->files[0], "/", attribute),
                    h5_get_text(&pair->files[1], "/", attribute)};
  ShortText lines[2];
  if (first_different_lines(texts[0] ? texts[0] : "", texts[1] ? texts[1] : "", lines))
    add_note(pair->comparison,
             textf("the %s differs, first in `%s` against `%s`", attribute, lines[0].text, lines[1].text));
  free(texts[0]);
  free(texts[1]);
}

static void compare_inputs(Pair *pair) {
  InputBundle bundles[2];
  for (int side = 0; side < 2; side++)
    provenance_read(&pair->files[side], &bundles[side], &(Error){0});
  const char *changed = bundle_changed_file(&bundles[0], &bundles[1]);
  if (changed)
    add_note(pair->comparison, textf("the input %s differs", changed));
  bundle_free(&bundles[0]);
  bundle_free(&bundles[1]);
}

bool compare_files(const char *first, const char *second, Comparison *comparison, const Callbacks *callbacks,
                   Error *error) {
  HDF5_SECTION();
  *comparison = (Comparison){0};
  Pair pair = {.blocks = {allocate(BLOCK_BYTES, 1, error), allocate(BLOCK_BYTES, 1, error)},
               .comparison = comparison};
  bool done = pair.blocks[0] && pair.blocks[1] && open_checked(&pair.files[0], first, callbacks, error) &&
              open_checked(&pair.files[1], second, callbacks, error);
  if (done) {
    compare_text(&pair, "sectorsim_version");
    compare_text(&pair, "config");
    compare_inputs(&pair);
    for (int side = 0; side < 2; side++)
      h5_check(&pair.files[side],
               H5Lvisit(pair.files[side].id, H5_INDEX_NAME, H5_ITER_INC, visit, &(Walk){&pair, side}));
  }
  for (int side = 0; side < 2; side++) {
    done = h5_close(&pair.files[side], error) && done;
    free(pair.blocks[side]);
  }
  return done && (comparison->datasets || refuse(error, "neither %s nor %s holds a dataset", first, second));
}
