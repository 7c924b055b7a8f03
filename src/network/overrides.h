// Changes to single sectors, so that a what-if needs no second list.
#ifndef SECTORSIM_NETWORK_OVERRIDES_H
#define SECTORSIM_NETWORK_OVERRIDES_H

#include "network/layout.h"

bool apply_overrides(Layout *layout, const Scenario *scenario, Error *error);

#endif
