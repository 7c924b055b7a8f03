#include "run/derived_config.h"

#include <limits.h>

ShortText add_sector_item(Bytes *overrides, const SectorNames *names, uint32_t sector, size_t earlier) {
  bytes_add_text(overrides, new_override(names, sector).text);
  return textf("layout.overrides[%zu]", earlier);
}

void add_antenna_folders(Bytes *overrides, const Scenario *scenario, bool replace) {
  const LayoutSettings *lists[] = {&scenario->layout, &scenario->second_network.list};
  for (size_t i = 0; i < COUNT_OF(lists); i++) {
    if (!lists[i]->has_antenna_beside_config || (lists[i]->antenna_folder && !replace))
      continue;
    const char *config = scenario->inputs->config_path;
    int length = (int)(strrchr(config, '/') - config);
    char setting[PATH_MAX + sizeof "second_network.antenna_folder="];
    snprintf(setting, sizeof setting, "%s.antenna_folder=%.*s", i ? "second_network" : "layout",
             length ? length : 1, config);
    bytes_add_text(overrides, setting);
  }
}

bool append_overrides(ConfigSource *source, const Bytes *const *lists, size_t count, Error *error) {
  size_t most = source->override_count + 1;
  for (size_t i = 0; i < count; i++)
    most += lists[i]->size;
  const char **all = allocate(most, sizeof *all, error);
  for (size_t i = 0; all && i < source->override_count; i++)
    all[i] = source->overrides[i];
  source->overrides = all;
  for (size_t i = 0; all && i < count; i++)
    for (BytesReader reader = bytes_reader(lists[i]); bytes_ok(lists[i], error) && reader.left;)
      all[source->override_count++] = bytes_take_text(&reader);
  return error->status == STATUS_OK;
}
