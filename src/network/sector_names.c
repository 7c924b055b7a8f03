#include "network/sector_names.h"

#include <stdlib.h>
#include <strings.h>

static int by_name(const void *first, const void *second) {
  const SectorSettings *a = *(const SectorSettings *const *)first,
                       *b = *(const SectorSettings *const *)second;
  int order = strcasecmp(a->name, b->name);
  return order ? order : (a > b) - (a < b);
}

bool index_names(SectorNames *names, const Layout *layout, Error *error) {
  *names = (SectorNames){layout, 0, allocate(layout->own_sectors, sizeof(SectorSettings *), error)};
  if (!names->sorted)
    return false;
  for (uint32_t s = 0; s < layout->own_sectors; s++)
    if (layout->sectors[s].name)
      names->sorted[names->count++] = &layout->sectors[s];
  qsort(names->sorted, names->count, sizeof(SectorSettings *), by_name);
  return true;
}

int64_t sector_named(const SectorNames *names, const char *name) {
  size_t first = 0, end = names->count;
  while (first < end) {
    size_t middle = (first + end) / 2;
    if (strcasecmp(names->sorted[middle]->name, name) < 0)
      first = middle + 1;
    else
      end = middle;
  }
  for (; end < names->count && strcasecmp(names->sorted[end]->name, name) == 0; end++)
    if (strcmp(names->sorted[end]->name, name) == 0)
      return names->sorted[end] - names->layout->sectors;
  return end == first + 1 ? names->sorted[first] - names->layout->sectors : -1;
}

int64_t sector_numbered(const Layout *layout, const char *number) {
  long long index = *number && !number[strspn(number, "0123456789")] ? strtoll(number, NULL, 10) : -1;
  return index < layout->own_sectors ? index : -1;
}

ShortText new_override(const SectorNames *names, uint32_t index) {
  const SectorSettings *sector = &names->layout->sectors[index], **first = names->sorted,
                       **at = sector->name
                                  ? bsearch(&sector, first, names->count, sizeof(SectorSettings *), by_name)
                                  : NULL;
  ShortText by_index = textf("sector[%u].index=%u", index, index), setting = textf("sector[x].name=\"");
  if (!at || (at > first && strcasecmp(at[-1]->name, sector->name) == 0) ||
      (at + 1 < first + names->count && strcasecmp(at[1]->name, sector->name) == 0))
    return by_index;
  for (const unsigned char *c = (const unsigned char *)sector->name; *c; c++)
    text_append(&setting, *c < ' ' || *c == '"' || *c == '\\' ? "\\x%02x" : "%c", *c);
  text_append(&setting, "\"");
  return strlen(setting.text) + 1 < sizeof setting.text ? setting : by_index;
}

ShortText sector_hint(const Layout *layout, const char *name) {
  Nearest nearest = nearest_to(name);
  for (uint32_t s = 0; s < layout->own_sectors; s++)
    if (layout->sectors[s].name)
      nearest_consider(&nearest, layout->sectors[s].name, textf("\"%s\"", layout->sectors[s].name).text);
  return nearest_hint(&nearest);
}
