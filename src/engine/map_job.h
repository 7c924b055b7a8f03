// A coverage map is a job of one drop whose UEs stand on a grid.
#ifndef SECTORSIM_ENGINE_MAP_JOB_H
#define SECTORSIM_ENGINE_MAP_JOB_H

#include "engine/job.h"

// `map` shares the job's tables, and is not to be freed.
bool map_job(Job *map, const Job *job, Error *error);

#endif
