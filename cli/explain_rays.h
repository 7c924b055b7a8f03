// The part of `explain` for the cluster channel: the serving link's beam, clusters and rays.
#pragma once

#include "cli/json.h"
#include "run/explain.h"

void print_rays(const RayExplanation *rays);
void rays_as_json(Json *json, const RayExplanation *rays);
