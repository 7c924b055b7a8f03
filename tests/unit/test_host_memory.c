// Memory limits as the two versions of cgroups state them.
#include "unit.h"

#include "base/host_memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// In the order of their making; a folder has no text.
static const char *const tree[][2] = {
    {"job", NULL},
    {"job/step", NULL},
    {"job/memory.max", "1073741824\n"},
    {"job/step/memory.max", "max\n"},
    {"memory", NULL},
    {"memory/slurm", NULL},
    {"memory/memory.limit_in_bytes", "9223372036854771712\n"},
    {"memory/slurm/memory.limit_in_bytes", "536870912\n"},
    {"version_2", "0::/job/step\n"},
    {"version_1", "5:cpu,cpuacct:/job\n4:memory:/slurm/absent\n0::/\n"},
    {"unlimited", "0::/\n"},
};

static void the_least_limit_above_the_process_counts(void **state) {
  (void)state;
  char mount[] = "/tmp/sectorsim-cgroup-XXXXXX";
  assert_non_null(mkdtemp(mount));
  for (size_t i = 0; i < COUNT_OF(tree); i++) {
    ShortText path = textf("%s/%s", mount, tree[i][0]);
    FILE *file = tree[i][1] ? fopen(path.text, "w") : NULL;
    assert_true(file ? fputs(tree[i][1], file) >= 0 && fclose(file) == 0 : mkdir(path.text, 0700) == 0);
  }
  assert_true(cgroup_memory_limit(textf("%s/version_2", mount).text, mount) == 0x1p30);
  assert_true(cgroup_memory_limit(textf("%s/version_1", mount).text, mount) == 0x1p29);
  assert_true(cgroup_memory_limit(textf("%s/unlimited", mount).text, mount) == INFINITY);
  assert_true(cgroup_memory_limit(textf("%s/absent", mount).text, mount) == INFINITY);
  for (size_t i = COUNT_OF(tree); i-- > 0;)
    assert_int_equal(remove(textf("%s/%s", mount, tree[i][0]).text), 0);
  assert_int_equal(remove(mount), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_least_limit_above_the_process_counts)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
