// The kernels that a backend needs for the tapped-delay-line link model.
#pragma once

#include "engine/backend.h"
#include "interfere/uplink.h"

struct TappedKernels {
  void (*load)(Session *session, const Fading *host_fading, uint32_t rbs); // before the others; may be NULL
  void (*drop)(Session *session, const TappedDropStep *step);
  void (*interfere)(Session *session, const InterferenceStep *step);
  void (*uplink_interference)(Session *session, const UplinkStep *step);
  void (*aggressor_energy)(Session *session, const AggressorStep *step);
};
