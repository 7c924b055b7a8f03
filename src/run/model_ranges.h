// Warnings of links that the propagation model is not made for. Its formulas are applied all the same.
#pragma once

#include "engine/job.h"

void warn_of_heights(const Job *job, const Callbacks *callbacks);

// `links` is the job's count of those out of range. False if it is 0.
bool warn_of_distances(const Job *job, uint64_t links, const Callbacks *callbacks);
