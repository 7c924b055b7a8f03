// The overrides, as texts KEY=VALUE in Bytes, that make a plan or a tuned config of the user's.
#pragma once

#include "base/bytes.h"
#include "network/sector_names.h"

// Adds an item for the sector to layout.overrides, which has `earlier` items by then, and returns its key.
ShortText add_sector_item(Bytes *overrides, const SectorNames *names, uint32_t sector, size_t earlier);
// For the antenna files beside the config, as the new one may lie in another folder. A folder that the user
// named stays, unless `replace`.
void add_antenna_folders(Bytes *overrides, const Scenario *scenario, bool replace);

// Puts those of `lists` after the source's own. The caller frees `source->overrides` whatever the outcome.
bool append_overrides(ConfigSource *source, const Bytes *const *lists, size_t count, Error *error);
