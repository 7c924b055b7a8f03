// Finds the network's own sectors by name.
#pragma once

#include "network/layout.h"

typedef struct {
  const Layout *layout;
  size_t count;
  const SectorSettings **sorted; // the caller frees it
} SectorNames;

bool index_names(SectorNames *names, const Layout *layout, Error *error);
// In any letter case, if that leaves one sector. -1 for none.
int64_t sector_named(const SectorNames *names, const char *name);
// From a whole number. -1 for none.
int64_t sector_numbered(const Layout *layout, const char *number);
// The KEY=VALUE that adds an item for a sector to layout.overrides. It goes by name if no other sector has
// that, so that it stays true when the list's rows change.
ShortText new_override(const SectorNames *names, uint32_t index);
// ` Did you mean X?`, or nothing.
ShortText sector_hint(const Layout *layout, const char *name);
