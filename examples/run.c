// Runs a config in memory, and prints each UE's throughput exactly. Build it with:
//   cc run.c $(pkg-config --cflags --libs sectorsim) -o run
#include <sectorsim.h>
#include <stdio.h>
#include <stdlib.h>

static void show(void *user, sectorsim_severity severity, const char *text) {
  fprintf(user, "%s: %s\n", severity == SECTORSIM_WARNING ? "warning" : "note", text);
}

int main(int argc, char **argv) {
  sectorsim *simulator = sectorsim_new();
  if (!simulator)
    return SECTORSIM_FAILED;
  sectorsim_set_callbacks(simulator, show, NULL, NULL, stderr);
  sectorsim_result *result = NULL;
  sectorsim_status status = argc > 1 ? sectorsim_load_file(simulator, argv[1]) : SECTORSIM_OK;
  if (status || (status = sectorsim_set(simulator, "drops", "2")) ||
      (status = sectorsim_run(simulator, NULL, &result)))
    fprintf(stderr, "error: %s\n", sectorsim_error(simulator));
  sectorsim_free(simulator);

  const char *name = "/ue/throughput_mbps";
  sectorsim_dataset dataset = {0};
  float *mbps =
      result && !sectorsim_describe(result, name, &dataset) ? calloc(dataset.count, sizeof *mbps) : NULL;
  if (mbps && sectorsim_read(result, name, mbps, dataset.count * sizeof *mbps) == SECTORSIM_OK)
    for (size_t i = 0; i < dataset.count; i++)
      printf("%.9g\n", mbps[i]);
  free(mbps);
  sectorsim_result_free(result);
  return (int)status;
}
