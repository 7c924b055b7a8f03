// How much memory this process may use. Past a cgroup's limit, as Slurm sets one, the kernel kills it
// without a word, so it is better to ask first.
#pragma once

#include "base/error.h"

// The least limit of the cgroups that `membership` lists, as /proc/self/cgroup does, and of those above them.
// INFINITY if there is none.
double cgroup_memory_limit(const char *membership, const char *mount);

// Fails with "WHAT needs ... of host memory, and ... ADVICE".
bool host_memory_fits(double bytes, const char *what, const char *advice, Error *error);
