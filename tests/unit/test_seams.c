// What lets keys and link models be added: conditions, fingerprints and the choice of a backend.
#include "unit.h"

#include "config/values.h"
#include "engine/backends.h"
#include "engine/link_model.h"

#include <stdlib.h>

static void load(Network *network, const char *text) {
  assert_true(network_load(network, &(ConfigSource){.path = "test", .text = text}, NULL, &(Error){0}));
}

static const Key *member_named(const Key *keys, const char *name) {
  size_t length = strcspn(name, ".!=");
  while (keys->name && (strlen(keys->name) != length || strncmp(keys->name, name, length) != 0))
    keys++;
  return !keys->name ? NULL : name[length] == '.' ? member_named(keys->members, name + length + 1) : keys;
}

static bool is_choice_of(const Key *key, const char *option, size_t length) {
  for (const char *const *choice = key->choices; *choice; choice++)
    if (strlen(*choice) == length && strncmp(*choice, option, length) == 0)
      return true;
  return false;
}

static bool is_well_formed(const Key *siblings, const char *condition) {
  for (const char *c = condition; c && *c; c += strspn(c, " &/+")) {
    const Key *key = member_named(siblings, c) ? member_named(siblings, c) : member_named(root_keys, c);
    if (!key || !(c = strchr(c, '=')))
      return false;
    for (size_t length; *c == '=' || *c == '|'; c += length)
      if (!(length = strcspn(++c, "| ")) || (key->type == KEY_CHOICE && !is_choice_of(key, c, length)))
        return false;
  }
  return true;
}

static void check_conditions(const Key *keys) {
  for (const Key *key = keys; key->name; key++) {
    if (!is_well_formed(keys, key->when))
      assert_string_equal(key->when, "a condition on keys and their choices");
    if (key->members)
      check_conditions(key->members);
  }
}

static void every_condition_names_keys_and_their_choices(void **state) {
  (void)state;
  assert_false(is_well_formed(root_keys, "direction=uplink & layout.typo=hex"));
  assert_false(is_well_formed(root_keys, "layout.type!=hex|typo"));
  check_conditions(root_keys);
  for (const Preset *preset = presets; preset->key; preset++)
    assert_true(is_well_formed(root_keys, preset->when) && member_named(root_keys, preset->key));
}

// Whether the config's fingerprint still passes when it lacks the text from `first` to `last`, as that of a
// version without those keys would.
static bool passes_without(const char *config, const char *first, const char *last) {
  Network network;
  load(&network, config);
  char *fingerprint = scenario_fingerprint(&network.scenario, &(Error){0}),
       *start = strstr(fingerprint, first);
  assert_non_null(start);
  const char *end = strstr(start, last) + strlen(last);
  memmove(start, end, strlen(end) + 1);
  bool passes = check_fingerprint(&network.scenario, fingerprint, "old", &(Error){0});
  free(fingerprint);
  network_free(&network);
  return passes;
}

static void a_fingerprint_may_lack_a_key_at_its_default(void **state) {
  (void)state;
  const char *interferer = "interferers = ( { x_m = 1; y_m = 2; duty_cycle = 0.5; } );";
  assert_true(passes_without("", "  speed_kmh", "\n"));
  assert_true(passes_without("", "direction", "\n"));
  assert_true(passes_without("", "reuse = {", "};\n"));
  assert_true(passes_without(interferer, " band_end", ";"));
  assert_false(passes_without("ue = { speed_kmh = 4; };", "  speed_kmh", "\n"));
  assert_false(passes_without("reuse = { scheme = \"soft\"; };", "reuse = {", "};\n"));
  assert_false(passes_without(interferer, " duty_cycle", ";"));
}

static bool runs_on_reference(const Kernels *kernels) {
  return kernels == reference_backend.kernels();
}

static void auto_passes_over_a_backend_without_the_link_model(void **state) {
  (void)state;
  Network network;
  Job job;
  load(&network, "drops = 100000;");
  assert_true(plan_run(&job, &network, NULL, &(Error){0}));
  RunPlan plan = job.plan;
  plan.link_model = &(LinkModel){.name = "a new model", .runs_on = runs_on_reference};
  BackendEntry chosen;
  Error error = {0};
  assert_true(choose_backend(&plan, &(BackendOptions){.name = "auto"}, &chosen, NULL, &error));
  assert_string_equal(chosen.name, "reference");
  assert_false(choose_backend(&plan, &(BackendOptions){.name = "cpu"}, &chosen, NULL, &error));
  assert_non_null(strstr(error.message, "no kernels for a new model"));
  job_free(&job);
  network_free(&network);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_condition_names_keys_and_their_choices),
      cmocka_unit_test(a_fingerprint_may_lack_a_key_at_its_default),
      cmocka_unit_test(auto_passes_over_a_backend_without_the_link_model),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
