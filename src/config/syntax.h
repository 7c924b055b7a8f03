// Text to a libconfig tree. libconfig silently misreads several things, and differently from version to
// version, so the text is screened first.
#pragma once

#include "base/text.h"

#include <libconfig.h>

// Far more than any group knows. libconfig compares each key that it adds with all before it.
enum { MAX_GROUP_KEYS = 256 };

// `text` ends with a newline. `name` is for messages.
bool parse_config(config_t *tree, const char *text, const char *name, Error *error);

// Applies KEY=VALUE to the tree. The setting remembers `argument`, which must outlive the tree.
bool apply_override(config_t *tree, const char *argument, Error *error);

// "FILE:LINE" or "--set ARGUMENT".
ShortText setting_origin(const config_setting_t *setting, const char *path);
bool is_overridden(const config_setting_t *setting);

// Its dotted name, as in layout.sectors[2].x_m.
ShortText setting_name(const config_setting_t *setting);
