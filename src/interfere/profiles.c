#include "interfere/profiles.h"

// One tap shows that the process table is finite, so strong taps are split into several at one delay.
#define MAX_TAP_SHARE 0.13

typedef struct {
  const char *name;
  uint32_t count;
  bool scalable, has_ray;
  double ray_power_db;
  double delay[MAX_TAPS], power_db[MAX_TAPS];
} Profile;

static const Profile profiles[] = {
    {.name = "none", .has_ray = true},
    {.name = "flat", .count = 1},
#include "data/delay_profiles.inc"
};

static const Profile *find_profile(const Scenario *scenario) {
  ShortText quoted = scenario_value(scenario, "fading.profile");
  const Profile *profile = profiles;
  while (profile + 1 < profiles + COUNT_OF(profiles) &&
         strcmp(textf("\"%s\"", profile->name).text, quoted.text) != 0)
    profile++;
  return profile;
}

static void split_strong_taps(TapSet *taps) {
  while (taps->count && taps->count < MAX_TAPS) {
    uint32_t strongest = 0;
    for (uint32_t tap = 1; tap < taps->count; tap++)
      strongest = taps->share[tap] > taps->share[strongest] ? tap : strongest;
    if (taps->share[strongest] <= MAX_TAP_SHARE)
      return;
    taps->share[strongest] /= 2;
    taps->share[taps->count] = taps->share[strongest];
    taps->delay_ns[taps->count++] = taps->delay_ns[strongest];
  }
}

TapSet profile_taps(const Scenario *scenario) {
  const FadingSettings *settings = &scenario->fading;
  const Profile *profile = find_profile(scenario);
  TapSet taps = {.count = profile->count};
  double total = 0;
  for (uint32_t tap = 0; tap < profile->count; tap++)
    total += from_db((float)profile->power_db[tap]);
  for (uint32_t tap = 0; tap < profile->count; tap++) {
    taps.delay_ns[tap] = profile->delay[tap] * (profile->scalable ? settings->delay_spread_ns : 1);
    taps.share[tap] = from_db((float)profile->power_db[tap]) / total;
  }
  split_strong_taps(&taps);

  taps.ray_rule = profile->has_ray ? RAY_ALWAYS : settings->rician ? RAY_ON_LOS : RAY_NEVER;
  if (profile->has_ray && profile->count)
    taps.k_factor = from_db((float)profile->ray_power_db) / total;
  else if (taps.ray_rule == RAY_ON_LOS)
    taps.k_factor = from_db((float)settings->k_factor_db);
  return taps;
}
