// The datasets of output.channels for a batch, from [drop][slot] on. They are NULL unless they are wanted.
#pragma once

#include "base/complex.h"

typedef struct {
  Complex *channel, *precoder;
  int32_t *layer_ue;
  float *layer_sinr;
} ChannelSamples;
