// One link's loss, term by term: over a given profile, or from a sector to a point.
#pragma once

#include "network/network.h"
#include "network/profile_file.h"

typedef struct {
  const char *profile, *sector, *to; // as the command's options; NULL if not given
} PathRequest;

typedef struct {
  const char *group, *name, *label, *unit;
  double value;
} PathTerm;

enum { MAX_PATH_TERMS = 64 };

typedef struct {
  Network network;
  int64_t sector; // or -1
  double loss_db;
  bool los;
  size_t term_count;
  PathTerm terms[MAX_PATH_TERMS];
  List profile; // of ProfileRow
} PathAccount;

// Free the account whatever the outcome.
bool account_for_path(PathAccount *it, const ConfigSource *source, PathRequest request,
                      const Callbacks *callbacks, Error *error);
void path_account_free(PathAccount *it);
