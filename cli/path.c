// sectorsim path
#include "run/path.h"
#include "cli/command.h"
#include "cli/json.h"
#include "store/text_outputs.h"

#include <stdlib.h>
#include <strings.h>

static ShortText model_name(const PathAccount *it) {
  ShortText quoted = scenario_value(&it->network.scenario, "propagation.model");
  return textf("%.*s", (int)strlen(quoted.text) - 2, quoted.text + 1);
}

static void print_text(const PathAccount *it) {
  printf("Path loss %.2f dB by %s%s, %s\n", it->loss_db, model_name(it).text,
         it->sector < 0
             ? ""
             : textf(" from %s", sector_label(&it->network.layout, (uint32_t)it->sector).text).text,
         it->los ? "in line of sight" : "with no line of sight");
  for (const PathTerm *term = it->terms; term < it->terms + it->term_count; term++) {
    if (term == it->terms || term->group != term[-1].group)
      printf("\n%s\n", term->group);
    bool in_db = strncmp(term->unit, "dB", 2) == 0;
    printf("  %-38s %10.*f%s%s\n", term->label,
           in_db                            ? 2
           : strcmp(term->unit, "GHz") == 0 ? 4
                                            : 3,
           term->value, *term->unit ? " " : "", term->unit);
  }
}

static void terms_as_json(Json *json, const PathAccount *it) {
  json_number(json, "path_loss_db", it->loss_db);
  json_text(json, "model", model_name(it).text);
  json_flag(json, "los", it->los);
  if (it->sector >= 0)
    json_text(json, "sector", sector_label(&it->network.layout, (uint32_t)it->sector).text);
  for (const PathTerm *term = it->terms; term < it->terms + it->term_count; term++)
    json_number(json, term->name, term->value);
}

static void print_file(FILE *out, const void *context) {
  const PathAccount *it = context;
  Json json = {.out = out};
  json_object(&json, NULL);
  json_text(&json, "sectorsim", "path");
  terms_as_json(&json, it);
  json_array(&json, "terms");
  for (const PathTerm *term = it->terms; term < it->terms + it->term_count; term++) {
    json_object(&json, NULL);
    json_text(&json, "group", term->group);
    json_text(&json, "name", term->name);
    json_text(&json, "label", term->label);
    json_text(&json, "unit", term->unit);
    json_end(&json);
  }
  json_end(&json);
  json_object(&json, "profile");
  const ProfileRow *rows = it->profile.items;
  JSON_COLUMN(&json, "d_km", it->profile.count, rows[i].distance_km);
  JSON_COLUMN(&json, "h_m", it->profile.count, rows[i].ground_m);
  JSON_COLUMN(&json, "clutter_m", it->profile.count, rows[i].clutter_m);
  JSON_COLUMN(&json, "zone", it->profile.count,
              rows[i].zone == ZONE_SEA       ? 1
              : rows[i].zone == ZONE_COASTAL ? 3
                                             : 4);
  json_end(&json);
  json_end(&json);
}

static bool write_file(const PathAccount *it, const char *path, bool replace, Error *error) {
  char *text = print_to_text(print_file, it, error);
  bool written =
      text && write_text_outputs(&(TextOutput){path, text}, 1, &it->network.scenario, replace, error);
  free(text);
  return written;
}

static bool path(const Arguments *arguments, sectorsim *simulator, Error *error) {
  const char *output = arguments->output, *ending = output ? strrchr(output, '.') : NULL;
  if (output && (!ending || strcasecmp(ending, ".json") != 0))
    return refuse(error, "-o is \"%s\", but must end in .json. sectorsim report draws that file.", output);
  PathAccount it;
  bool done = account_for_path(&it, &simulator->source,
                               (PathRequest){arguments->profile, arguments->sector, arguments->to},
                               &simulator->context.callbacks, error) &&
              (!output || write_file(&it, output, simulator->context.options.force, error));
  if (done && arguments->json) {
    Json json = {0};
    json_object(&json, NULL);
    terms_as_json(&json, &it);
    json_end(&json);
  } else if (done && !(output && arguments->quiet)) {
    print_text(&it);
  }
  path_account_free(&it);
  return done;
}

const Command path_command = {.name = "path",
                              .usage = "[CONFIG] --profile FILE.csv | --sector NAME --to LAT,LON",
                              .summary = "Show one link's loss, term by term, over a profile or to a point",
                              .options = OPTION_PATH | OPTION_SET | OPTION_OUTPUT | OPTION_FORCE,
                              .max_operands = 1,
                              .execute = path};
