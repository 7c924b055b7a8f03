// What the ranks say to each other. Rank 0 runs the command, and alone reads and writes files; the others
// work for it.
#ifndef SECTORSIM_RANKS_LETTERS_H
#define SECTORSIM_RANKS_LETTERS_H

#include "engine/backends.h"
#include "ranks/post.h"
#include "results/fields.h"

// Each job is a JOB, then any number of TAKE, PIECE, SLABS and HAND_IN, and then a SIGN_OFF and an END in
// either order.
typedef enum {
  // From rank 0
  LETTER_JOB,   // the version, the Terms and the recipe
  LETTER_PIECE, // the answer to a TAKE: a Piece
  LETTER_END,   // of this job, whether it is finished or not
  LETTER_QUIT,  // there is no further job
  // To rank 0
  LETTER_TAKE,     // an Appetite
  LETTER_SLABS,    // for each, its field's index, its Slab and its values
  LETTER_HAND_IN,  // a Piece and its Carry
  LETTER_SIGN_OFF, // a SignOff
} LetterKind;

#define DIFFERENT_BUILDS "the ranks run different builds of sectorsim"

// The command line's part in a job.
typedef struct {
  Phrase backend;
  BackendOptions options;
  bool device_given;
  double checkpoint_s;
} Terms;

typedef struct {
  Phrase host, backend, device;
  int gpu; // -1 for none
  uint64_t tasks;
} RankRecord;

typedef struct {
  Error error;
  RankRecord record;
} SignOff;

void pack_job(Bytes *body, const Terms *terms, const Recipe *recipe);
// Free the job whatever the outcome.
bool unpack_job(const Bytes *body, Terms *terms, Job *job, Error *error);

void pack_slab(Bytes *body, const Field *field, const Slab *slab, const void *values);
bool unpack_slabs(const Bytes *body, const Sink *sink, Error *error);

// A letter whose body is one struct. Sending it needs no memory, so it works when that has run out.
void send_value(int to, LetterKind kind, const void *value, size_t size);
bool read_value(const Letter *letter, void *value, size_t size, Error *error);

#endif
