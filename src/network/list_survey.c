#include "network/list_survey.h"

#include "network/list_cells.h"
#include "network/list_numeral.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The first cells of each column are surveyed, and a warning names the first columns.
enum { SURVEYED_CELLS = 1000, SAMPLE_BYTES = 24, MAX_NAMED = 6 };

// The values that real networks have, in any usual unit, and the parts of a header that point to the
// quantity.
static const struct {
  Quantity quantity;
  double low, high;
  const char *stems;
} suspects[] = {
    {COLUMN_AZIMUTH, -360, 360, "azi bearing richt direc orient heading"},
    {COLUMN_HEIGHT, 0.5, 1000, "height hoog höhe haut altu alti hgt agl elev"},
    {COLUMN_POWER, -30, 200, "power pwr poten potên puiss leist vermog eirp dbm dbw watt"},
    {COLUMN_ELECTRICAL_TILT, -30, 30, "tilt neig inclin elev"},
    {COLUMN_MECHANICAL_TILT, -30, 30, "tilt neig inclin"},
    {COLUMN_FREQUENCY, 400, MAX_NRARFCN, "freq fréq frec arfcn chan kanal canal mhz ghz band carrier"},
    {COLUMN_FEEDER_LOSS, NAN, NAN,
     "loss verlust perte perda"}, // by its header alone, as it has no typical size
};

typedef struct Profile {
  const char *samples[COLUMN_SAMPLES];
  bool unread, has_fraction, nonzero;
  bool tells_apart; // two rows that are otherwise equal
  size_t filled, numbers, plausible[COUNT_OF(suspects)];
} Profile;

bool start_survey(Survey *survey, const ListFile *list, Error *error) {
  survey->original = table_preview(&list->table);
  survey->profiles = allocate(list->table.named_count, sizeof(Profile), error);
  for (size_t i = 0; survey->profiles && i < list->table.named_count; i++) {
    int quantity = quantity_at(list, i);
    survey->profiles[i].unread = quantity < 0 || quantity >= COLUMN_STATUS;
  }
  return survey->profiles != NULL;
}

void end_survey(Survey *survey) {
  free(survey->profiles);
  table_close(&survey->original);
}

static void weigh_cell(Profile *profile, const char *cell) {
  Numeral numeral;
  if (!parse_numeral(cell, &numeral))
    return;
  bool is_number = !*numeral.rest;
  for (size_t i = 0; i < COUNT_OF(suspects); i++) {
    bool has_unit = *numeral.rest && find_unit(numeral.rest, quantity_dimension(suspects[i].quantity));
    bool in_ghz = suspects[i].quantity == COLUMN_FREQUENCY && numeral.value >= 0.4 && numeral.value <= 6 &&
                  numeral.value != floor(numeral.value);
    is_number |= has_unit;
    profile->plausible[i] +=
        has_unit || (!*numeral.rest &&
                     (in_ghz || (numeral.value >= suspects[i].low && numeral.value <= suspects[i].high)));
  }
  profile->numbers += is_number;
  profile->nonzero |= numeral.value != 0;
  profile->has_fraction |=
      numeral.value != floor(numeral.value) || (!is_number && strpbrk(numeral.rest, "123456789"));
}

static bool add_sample(Profile *profile, const char *cell, Scenario *scenario, Error *error) {
  if (profile->samples[COLUMN_SAMPLES - 1])
    return true;
  ShortText shown = printable(cell, SAMPLE_BYTES);
  const char **sample = profile->samples;
  while (*sample && strcmp(*sample, shown.text) != 0)
    sample++;
  return *sample || (*sample = scenario_keep_text(scenario, shown.text, error));
}

bool survey_row(Survey *survey, const ListFile *list, Scenario *scenario, Error *error) {
  for (size_t i = 0; i < list->table.named_count; i++) {
    Profile *profile = &survey->profiles[i];
    const char *cell = row_cell(&list->table.row, i);
    if (!*cell || profile->filled == SURVEYED_CELLS)
      continue;
    profile->filled++;
    weigh_cell(profile, cell);
    if (!add_sample(profile, cell, scenario, error))
      return false;
  }
  return true;
}

bool survey_repeat(Survey *survey, const ListFile *list, Cursor original, Error *error) {
  survey->original.next = original;
  if (table_next(&survey->original, error) == ROW_FAILED)
    return false;
  bool differs = false;
  for (size_t i = 0; i < list->table.named_count; i++)
    if (survey->profiles[i].unread &&
        strcmp(row_cell(&list->table.row, i), row_cell(&survey->original.row, i)) != 0)
      differs = survey->profiles[i].tells_apart = true;
  if (!survey->repeats[differs].count++) {
    survey->repeats[differs].line = list->table.row.line;
    survey->repeats[differs].original_line = original.line;
  }
  return true;
}

// Headers that say that they hold something else.
static bool is_label(const char *header, const char *plain) {
  size_t length = strlen(plain);
  for (int quantity = 0; quantity < QUANTITIES; quantity++)
    if (quantity != COLUMN_CHANNEL && match_header(header, quantity).fit)
      return true;
  return (length >= 2 && strcmp(plain + length - 2, "id") == 0) ||
         has_word("no nr index row ci tac tacdec lac net area unit range samples changeable created", plain,
                  length) ||
         has_stem(plain, "pci mcc mnc cgi code name date year gain signal rsrp rsrq sinr");
}

enum { UNLIKELY, BY_VALUES, BY_HEADER };

static int could_hold(const Survey *survey, const ListFile *list, size_t index, size_t suspect) {
  const Profile *profile = &survey->profiles[index];
  const char *header = row_cell(&list->table.header, index);
  ShortText plain = plain_header(header);
  int quantity = quantity_at(list, index);
  if ((quantity >= 0 && quantity != COLUMN_CHANNEL && quantity != COLUMN_BAND) || !profile->numbers ||
      has_stem(plain.text, "width bandw changeable"))
    return UNLIKELY;
  if (quantity == COLUMN_BAND) // such as 1800, and not a band's number
    return suspects[suspect].quantity == COLUMN_FREQUENCY && profile->plausible[suspect] ? BY_HEADER
                                                                                         : UNLIKELY;
  if (has_stem(plain.text, suspects[suspect].stems) || match_header(header, suspects[suspect].quantity).fit)
    return BY_HEADER;
  for (size_t other = 0; other < COUNT_OF(suspects); other++)
    if (has_stem(plain.text, suspects[other].stems))
      return UNLIKELY;
  // A few cells may be damaged, and many may say "none" in some way.
  return profile->nonzero && 4 * profile->plausible[suspect] >= 3 * profile->numbers &&
                 !is_label(header, plain.text)
             ? BY_VALUES
             : UNLIKELY;
}

static ShortText spell_samples(const Profile *profile) {
  ShortText text = {""};
  for (size_t i = 0; i < COLUMN_SAMPLES && profile->samples[i]; i++)
    text_append(&text, "%s%s", i ? ", " : "", profile->samples[i]);
  return text;
}

typedef struct {
  char text[MAX_NAMED * 200];
  size_t count, first;
} Named;

static void name_column(Named *named, const Survey *survey, const ListFile *list, size_t index) {
  size_t used = strlen(named->text);
  if (!named->count)
    named->first = index;
  if (named->count < MAX_NAMED)
    snprintf(named->text + used, sizeof named->text - used, "%s%s with %s", used ? "; " : "",
             column_label(list, index).text, spell_samples(&survey->profiles[index]).text);
  else if (named->count == MAX_NAMED)
    snprintf(named->text + used, sizeof named->text - used, "; and more");
  named->count++;
}

// The key for a column's form of the quantity.
static const char *key_to_paste(const ListFile *list, size_t index, Quantity quantity,
                                const Profile *profile) {
  ShortText plain = plain_header(row_cell(&list->table.header, index));
  Numeral first = {.value = 0};
  if (profile->samples[0])
    parse_numeral(profile->samples[0], &first);
  if (quantity == COLUMN_FREQUENCY && !has_stem(plain.text, "freq hz") &&
      (first.value > 1e5 || has_stem(plain.text, "arfcn chan kanal canal")))
    return quantity_key(first.value > 1e5 ? COLUMN_NRARFCN : COLUMN_EARFCN);
  return quantity_key(quantity == COLUMN_ELECTRICAL_TILT && has_stem(plain.text, "elev") ? COLUMN_ELEVATION
                                                                                         : quantity);
}

static ShortText default_of(const Scenario *scenario, Quantity quantity, const char *defaults) {
  return quantity == COLUMN_AZIMUTH
             ? textf("0")
             : scenario_value(scenario, quantity == COLUMN_FREQUENCY
                                            ? "carrier.frequency_ghz"
                                            : textf("%s.%s", defaults, quantity_key(quantity)).text);
}

static void warn_of_default(const Survey *survey, const ListFile *list, size_t suspect,
                            const char *defaults) {
  Quantity quantity = suspects[suspect].quantity;
  if ((int)quantity >= list->quantity_count || is_supplied(list, quantity) ||
      quantity_setting(list->headers, quantity))
    return;
  Named named = {.count = 0};
  for (int likelihood = BY_HEADER; likelihood > UNLIKELY; likelihood--)
    for (size_t i = 0; i < list->table.named_count && named.count <= MAX_NAMED; i++)
      if (could_hold(survey, list, i, suspect) == likelihood)
        name_column(&named, survey, list, i);
  if (named.count)
    warn(list->scenario->callbacks,
         "%s: %s is %s for every row, but an unread column could hold it: %s. To read %s, set %s.columns = { "
         "%s = "
         "%s; }; or else set %s.columns.%s = \"none\".",
         list->table.path, quantity == COLUMN_FREQUENCY ? "carrier.frequency_ghz" : quantity_key(quantity),
         default_of(list->scenario, quantity, defaults).text, named.text,
         named.count > 1 ? "the first" : "it", list->group,
         key_to_paste(list, named.first, quantity, &survey->profiles[named.first]),
         header_literal(list, named.first).text, list->group, quantity_key(quantity));
}

static void warn_of_repeats(const Survey *survey, const ListFile *list) {
  size_t equal = survey->repeats[0].count, differing = survey->repeats[1].count;
  if (equal)
    warn(list->scenario->callbacks,
         "%s: dropped %zu duplicate row%s, the first on line %zu, which repeats line %zu.", list->table.path,
         equal, equal == 1 ? "" : "s", survey->repeats[0].line, survey->repeats[0].original_line);
  if (!differing)
    return;
  Named named = {.count = 0};
  for (size_t i = 0; i < list->table.named_count; i++)
    if (survey->profiles[i].tells_apart)
      name_column(&named, survey, list, i);
  Quantity quantity = COLUMN_NAME;
  for (size_t i = COUNT_OF(suspects); i-- > 0;)
    if (!is_supplied(list, suspects[i].quantity) && could_hold(survey, list, named.first, i))
      quantity = suspects[i].quantity;
  warn(list->scenario->callbacks,
       "%s: dropped %zu row%s from another only in unread columns, as line %zu does from line %zu: %s. "
       "If they are distinct sectors, read what tells them apart, as with %s.columns = { %s = %s; };",
       list->table.path, differing, differing == 1 ? " that differs" : "s that differ",
       survey->repeats[1].line, survey->repeats[1].original_line, named.text, list->group,
       key_to_paste(list, named.first, quantity, &survey->profiles[named.first]),
       header_literal(list, named.first).text);
}

// Minutes under an unknown header leave every site on a whole degree.
static void warn_of_whole_degrees(const Survey *survey, const ListFile *list) {
  const Column *latitude = &list->columns[COLUMN_LATITUDE], *longitude = &list->columns[COLUMN_LONGITUDE];
  if (!latitude->present || latitude->part_plus_one[PART_MINUTES] ||
      survey->profiles[latitude->index].has_fraction || survey->profiles[longitude->index].has_fraction)
    return;
  Named named = {.count = 0};
  for (size_t i = 0; i < list->table.named_count; i++)
    if (quantity_at(list, i) < 0 && survey->profiles[i].numbers)
      name_column(&named, survey, list, i);
  if (named.count)
    warn(list->scenario->callbacks,
         "%s: every position is in whole degrees, but an unread column could hold minutes or seconds: %s. "
         "Such "
         "columns need headers like \"Lat min\" and \"Lat sec\".",
         list->table.path, named.text);
}

static void warn_of_bandwidth(const Survey *survey, const ListFile *list) {
  const Scenario *scenario = list->scenario;
  if (list->quantity_count == UE_QUANTITIES || is_second_list(list) ||
      scenario_gives(scenario, "carrier.bandwidth_mhz") ||
      scenario_gives(scenario, "carrier.resource_blocks"))
    return;
  Named named = {.count = 0};
  for (size_t i = 0; i < list->table.named_count; i++) {
    ShortText plain = plain_header(row_cell(&list->table.header, i));
    if (survey->profiles[i].numbers &&
        (has_stem(plain.text, "bandw bandbreite") || has_word("bw bwmhz", plain.text, strlen(plain.text))))
      name_column(&named, survey, list, i);
  }
  if (named.count)
    warn(scenario->callbacks,
         "%s: carrier.bandwidth_mhz is %g by default, and is not read from %s. Set that key.",
         list->table.path, scenario->carrier.bandwidth_mhz, named.text);
}

static bool add_use(Scenario *scenario, ColumnUse use, Error *error) {
  List *uses = &scenario->column_uses;
  if (!grow_list(uses, sizeof use, error))
    return false;
  ((ColumnUse *)uses->items)[uses->count++] = use;
  return true;
}

static bool list_uses(const Survey *survey, const ListFile *list, Scenario *scenario, const char *defaults,
                      Error *error) {
  for (size_t i = 0; i < list->table.named_count; i++) {
    int quantity = quantity_at(list, i);
    const Unit *unit = quantity < 0 ? NULL : list->columns[quantity].unit;
    ColumnUse use = {
        list->table.path,
        scenario_keep_text(scenario, printable(row_cell(&list->table.header, i), 200).text, error),
        quantity < 0 || quantity == COLUMN_CHANNEL ? NULL
        : has_column_key(quantity)                 ? quantity_key(quantity)
                                                   : "name",
        unit && unit != base_unit(unit->dimension) ? unit->symbol : NULL,
        {NULL}};
    memcpy(use.samples, survey->profiles[i].samples, sizeof use.samples);
    if (!use.header || !add_use(scenario, use, error))
      return false;
  }
  for (int quantity = 0; quantity < list->quantity_count; quantity++) {
    if ((!has_default(quantity) && quantity != COLUMN_AZIMUTH) || is_supplied(list, quantity))
      continue;
    const char *value = scenario_keep_text(scenario, default_of(scenario, quantity, defaults).text, error);
    if (!value ||
        !add_use(scenario, (ColumnUse){list->table.path, NULL, quantity_key(quantity), NULL, {value}}, error))
      return false;
  }
  return true;
}

bool report_survey(const Survey *survey, const ListFile *list, Scenario *scenario, const char *defaults,
                   Error *error) {
  for (size_t suspect = 0; suspect < COUNT_OF(suspects); suspect++)
    warn_of_default(survey, list, suspect, defaults);
  warn_of_repeats(survey, list);
  warn_of_whole_degrees(survey, list);
  warn_of_bandwidth(survey, list);
  if (list->corrected)
    scenario->correction = "columns of a list that were not read, or misread";
  return list_uses(survey, list, scenario, defaults, error);
}
