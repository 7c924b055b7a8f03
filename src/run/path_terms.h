// The names under which a path's terms are shown.
#pragma once

#include "drop/p1812.h"
#include "run/path.h"

// A NULL group is that of the term before.
void add_term(PathAccount *it, const char *group, const char *name, const char *label, const char *unit,
              double value);
void add_p1812_terms(PathAccount *it, const P1812 *model, const Profile *profile, const P1812Terms *terms);
