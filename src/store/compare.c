#include "store/compare.h"

#include "base/text_file.h"
#include "store/hdf5_io.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define BLOCK_BYTES ((size_t)4 << 20)
#define MAX_COMPRESSION 4096.0 // deflate reaches 1,032

// The processor time that HDF5 gets to open a file. It grows with the size, as the config text may.
#define OPENING_S 0.5
#define OPENING_BYTES_PER_S 20e6
#define MAX_OPENING_S 60.0

static const char *const text_names[] = {"sectorsim_version", "config"};

typedef struct {
  H5File files[2];
  char *blocks[2], *texts[2][COUNT_OF(text_names)];
  Comparison *comparison;
} Pair;

typedef struct {
  hid_t id, type; // the type as stored, so that no conversion can hide a bit
  Slab whole;
} Dataset;

static void note_difference(Comparison *comparison, const char *path, Phrase detail) {
  mend_utf8(detail.text); // it may quote a damaged file
  if (comparison->differing < MAX_NAMED_DIFFERENCES) {
    comparison->differences[comparison->differing].dataset = phrase("/%s", path);
    comparison->differences[comparison->differing].detail = detail;
  }
  comparison->differing++;
}

// A small file can declare a shape that would take years to read, or name other files for its values.
static bool holds_its_values(H5File *file, const Dataset *dataset, const hsize_t *shape, int rank) {
  double bytes = (double)H5Tget_size(dataset->type);
  for (int axis = 0; axis < rank; axis++)
    bytes *= (double)shape[axis];
  hid_t list = h5_check(file, H5Dget_create_plist(dataset->id));
  bool inside = H5Pget_layout(list) != H5D_VIRTUAL && H5Pget_external_count(list) == 0;
  double ratio = H5Pget_nfilters(list) > 0 ? MAX_COMPRESSION : 1;
  H5Pclose(list);
  return inside && bytes <= ratio * (double)H5Dget_storage_size(dataset->id);
}

static Dataset open_dataset(H5File *file, const char *path) {
  Dataset dataset = {.id = h5_check(file, H5Dopen2(file->id, path, H5P_DEFAULT))};
  dataset.type = h5_check(file, H5Dget_type(dataset.id));
  hid_t space = h5_check(file, H5Dget_space(dataset.id));
  hsize_t shape[H5S_MAX_RANK];
  int rank = H5Sget_simple_extent_dims(space, shape, NULL);
  H5T_class_t kind = H5Tget_class(dataset.type);
  bool plain =
      kind == H5T_INTEGER || kind == H5T_FLOAT || (kind == H5T_STRING && !H5Tis_variable_str(dataset.type));
  if (!plain || rank < 0 || rank > MAX_RANK || H5Tget_size(dataset.type) > BLOCK_BYTES)
    error_set(&file->error, STATUS_BAD_INPUT, "%s: /%s is not a dataset that sectorsim writes", file->name,
              path);
  else if (!holds_its_values(file, &dataset, shape, rank))
    error_set(&file->error, STATUS_BAD_INPUT, "%s: /%s has a shape, but the file does not hold its values",
              file->name, path);
  else
    dataset.whole = (Slab){.rank = rank, .values = (size_t)H5Sget_simple_extent_npoints(space)};
  for (int axis = 0; axis < dataset.whole.rank; axis++)
    dataset.whole.count[axis] = shape[axis];
  H5Sclose(space);
  return dataset;
}

static Phrase spell_indices(const size_t *indices, int rank) {
  Phrase text = phrase("[");
  for (int axis = 0; axis < rank; axis++)
    phrase_append(&text, "%s%zu", axis ? ", " : "", indices[axis]);
  phrase_append(&text, "]");
  return text;
}

static Phrase spell_stored(hid_t type, const char *bytes) {
  size_t size = H5Tget_size(type);
  if (H5Tget_class(type) == H5T_STRING || size > sizeof(double))
    return phrase("\"%.*s\"", (int)size, bytes);
  double value = 0;
  memcpy(&value, bytes, size);
  H5Tconvert(type, H5T_NATIVE_DOUBLE, 1, &value, NULL, H5P_DEFAULT);
  return phrase(size == 4 && H5Tget_class(type) == H5T_FLOAT ? "%.9g" : "%.17g", value);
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
  Phrase first = {""};
  for (size_t done = 0; done < whole->values;) {
    Slab block = block_at(whole, done, BLOCK_BYTES / size);
    if (!read_blocks(pair, datasets, &block))
      return;
    bool equal = memcmp(pair->blocks[0], pair->blocks[1], block.values * size) == 0;
    for (size_t i = 0; !equal && i < block.values; i++) {
      const char *a = pair->blocks[0] + i * size, *b = pair->blocks[1] + i * size;
      if (memcmp(a, b, size) != 0 && !differing++)
        first =
            phrase("%s: %s against %s", spell_indices(block_at(whole, done + i, 1).start, whole->rank).text,
                   spell_stored(datasets[0].type, a).text, spell_stored(datasets[0].type, b).text);
    }
    done += block.values;
  }
  if (differing)
    note_difference(pair->comparison, path,
                    phrase("%zu of %zu values differ, first at %s", differing, whole->values, first.text));
}

static void compare_datasets(Pair *pair, const char *path) {
  Dataset datasets[2] = {open_dataset(&pair->files[0], path), open_dataset(&pair->files[1], path)};
  const Slab *a = &datasets[0].whole, *b = &datasets[1].whole;
  if (memcmp(a->count, b->count, sizeof a->count) != 0 || a->values != b->values)
    note_difference(pair->comparison, path,
                    phrase("the shapes differ: %s against %s", spell_indices(a->count, a->rank).text,
                           spell_indices(b->count, b->rank).text));
  else if (H5Tequal(datasets[0].type, datasets[1].type) <= 0)
    note_difference(pair->comparison, path, phrase("the types differ"));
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

static herr_t visit(hid_t root, const char *path, const H5L_info_t *link, void *context) {
  (void)root, (void)link;
  const Walk *walk = context;
  Pair *pair = walk->pair;
  if (strncmp(path, "run/", 4) == 0 || !is_dataset(&pair->files[walk->side], path))
    return 0;
  bool in_both = is_dataset(&pair->files[1 - walk->side], path);
  pair->comparison->datasets += !in_both || walk->side == 0;
  if (!in_both)
    note_difference(pair->comparison, path, phrase("only in %s", pair->files[walk->side].name));
  else if (walk->side == 0)
    compare_datasets(pair, path);
  return pair->files[0].error.status != STATUS_OK || pair->files[1].error.status != STATUS_OK;
}

static void compare_text(Pair *pair, size_t which) {
  const char *attribute = text_names[which], *texts[2] = {pair->texts[0][which], pair->texts[1][which]};
  const char *a = texts[0] ? texts[0] : "", *b = texts[1] ? texts[1] : "";
  size_t line_start = 0, at = 0;
  for (; a[at] && a[at] == b[at]; at++)
    line_start = a[at] == '\n' ? at + 1 : line_start;
  if (a[at] != b[at]) {
    a += line_start + strspn(a + line_start, " ");
    b += line_start + strspn(b + line_start, " ");
    pair->comparison->notes[pair->comparison->note_count++] =
        phrase("the %s differs, first in `%.*s` against `%.*s`", attribute, (int)strcspn(a, "\n"), a,
               (int)strcspn(b, "\n"), b);
    mend_utf8(pair->comparison->notes[pair->comparison->note_count - 1].text);
  }
}

// A link to another file could lead anywhere, even to a pipe that never answers.
static herr_t refuse_outward_link(hid_t root, const char *path, const H5L_info_t *link, void *context) {
  (void)root;
  H5File *file = context;
  if (link->type == H5L_TYPE_HARD || link->type == H5L_TYPE_SOFT)
    return 0;
  error_set(&file->error, STATUS_BAD_INPUT, "%s: /%s is a link to another file", file->name, path);
  return 1;
}

// What cannot be opened would otherwise pass for absent.
static herr_t open_link(hid_t root, const char *path, const H5L_info_t *link, void *context) {
  H5File *file = context;
  hid_t object = H5Oopen(root, path, H5P_DEFAULT);
  if (object < 0)
    error_set(&file->error, STATUS_BAD_INPUT, "%s: /%s %s", file->name, path,
              link->type == H5L_TYPE_SOFT ? "is a link that leads nowhere" : "is damaged");
  return object < 0 || H5Oclose(object) < 0;
}

// NULL if another tool has stored it in another form, which is no reason to refuse the datasets.
static char *read_text(H5File *file, const char *name) {
  char *text = h5_get_text(file, "/", name);
  hid_t attribute = H5Aopen(file->id, name, H5P_DEFAULT), type = H5Aget_type(attribute);
  if (!text && H5Tis_variable_str(type) > 0 && H5Tget_cset(type) == H5T_CSET_UTF8)
    error_set(&file->error, STATUS_BAD_INPUT, "%s is damaged: its %s cannot be read", file->name, name);
  H5Tclose(type);
  H5Aclose(attribute);
  return text;
}

// SIGPROF ends the process when the time is spent. 0 lifts the limit.
static void limit_processor_time(double seconds) {
  struct timeval time = {(time_t)seconds, (suseconds_t)(fmod(seconds, 1) * 1e6)};
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value = time}, NULL);
}

static bool open_side(Pair *pair, int side, const char *path, Error *error) {
  H5File *file = &pair->files[side];
  struct stat status;
  double bytes = stat(path, &status) == 0 ? (double)status.st_size : 0;
  limit_processor_time(fmin(OPENING_S + bytes / OPENING_BYTES_PER_S, MAX_OPENING_S));
  bool opened = h5_open(file, path, error);
  for (size_t i = 0; opened && i < COUNT_OF(text_names); i++)
    pair->texts[side][i] = read_text(file, text_names[i]);
  limit_processor_time(0);
  if (opened &&
      h5_check(file, H5Lvisit(file->id, H5_INDEX_NAME, H5_ITER_INC, refuse_outward_link, file)) == 0)
    h5_check(file, H5Lvisit(file->id, H5_INDEX_NAME, H5_ITER_INC, open_link, file));
  return opened && h5_ok(file, error);
}

// What the comparing process sends back. Its last word stands, so it says whom to blame before each risk.
typedef struct {
  bool finished;
  Error error;
  Comparison comparison;
} Verdict;

static void blame_in_advance(FILE *out, const char *first, const char *second) {
  Verdict verdict = {0};
  error_set(&verdict.error, STATUS_BAD_INPUT, "%s%s%s is damaged: the HDF5 library fails on it", first,
            second ? " or " : "", second ? second : "");
  fwrite(&verdict, sizeof verdict, 1, out);
  fflush(out);
}

static void compare_and_send(const char *const paths[2], FILE *out) {
  Verdict verdict = {.finished = true};
  Error *error = &verdict.error;
  Pair pair = {.blocks = {allocate(BLOCK_BYTES, 1, error), allocate(BLOCK_BYTES, 1, error)},
               .comparison = &verdict.comparison};
  bool ready = pair.blocks[0] && pair.blocks[1];
  for (int side = 0; ready && side < 2; side++) {
    blame_in_advance(out, paths[side], NULL);
    ready = open_side(&pair, side, paths[side], error);
  }
  if (ready) {
    blame_in_advance(out, paths[0], paths[1]);
    for (size_t i = 0; i < COUNT_OF(text_names); i++)
      compare_text(&pair, i);
    for (int side = 0; side < 2; side++)
      h5_check(&pair.files[side],
               H5Lvisit(pair.files[side].id, H5_INDEX_NAME, H5_ITER_INC, visit, &(Walk){&pair, side}));
  }
  for (int side = 0; side < 2; side++) {
    h5_close(&pair.files[side], error);
    free(pair.blocks[side]);
    for (size_t i = 0; i < COUNT_OF(text_names); i++)
      free(pair.texts[side][i]);
  }
  if (!verdict.comparison.datasets)
    error_set(error, STATUS_BAD_INPUT, "neither %s nor %s holds a dataset", paths[0], paths[1]);
  fwrite(&verdict, sizeof verdict, 1, out);
  fflush(out);
}

static bool await_verdict(pid_t child, FILE *in, Comparison *comparison, Error *error) {
  Verdict verdict = {0};
  for (Verdict next; !verdict.finished && fread(&next, sizeof next, 1, in) == 1;)
    verdict = next;
  int outcome = 0;
  waitpid(child, &outcome, 0);
  int cause = WIFSIGNALED(outcome) ? WTERMSIG(outcome) : 0;
  if (!verdict.finished &&
      (cause == SIGKILL || cause == SIGTERM || cause == SIGXCPU || !verdict.error.status))
    return fail(error, "the comparison was ended early: %s", strsignal(cause));
  if (verdict.error.status != STATUS_OK)
    error_set(error, verdict.error.status, "%s", verdict.error.message);
  *comparison = verdict.comparison;
  return verdict.error.status == STATUS_OK;
}

// In a process of its own: HDF5 keeps texts without a checksum, and damage there can crash or hang it.
bool compare_files(const char *first, const char *second, Comparison *comparison, Error *error) {
  int ends[2];
  if (pipe(ends) != 0)
    return fail(error, "cannot start the comparison: %s", strerror(errno));
  pid_t child = fork();
  int problem = errno;
  close(ends[child != 0]);
  FILE *stream = fdopen(ends[child == 0], child == 0 ? "w" : "r");
  if (child == 0) {
    signal(SIGPROF, SIG_DFL);
    if (stream && freopen("/dev/null", "w", stderr)) // the C library has last words of its own
      compare_and_send((const char *[]){first, second}, stream);
    _exit(0);
  }
  bool done = child > 0 && stream ? await_verdict(child, stream, comparison, error)
                                  : fail(error, "cannot start the comparison: %s", strerror(problem));
  if (stream)
    fclose(stream);
  return done;
}
