// The kernels that a backend needs for the optimiser.
#pragma once

#include "drop/search_visit.h"
#include "engine/backend.h"

struct SearchKernels {
  void (*keep_links)(Session *session, const SearchStep *step, const DropStep *drop);
  void (*run_phase)(Session *session, const SearchStep *step, SearchPhase phase);
  void (*visit)(Session *session, const SearchStep *step); // scores, chooses and applies
};
