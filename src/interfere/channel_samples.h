// The datasets of output.channels for a batch, from [drop][slot] on. They are NULL unless they are wanted.
#pragma once

#include "base/complex.h"

typedef struct {
  Complex *channel, *precoder;
  int32_t *layer_ue;
  float *layer_sinr;
  int32_t *link_sector; // [drop][ue][link], for a caller that takes channels alone
} ChannelSamples;
