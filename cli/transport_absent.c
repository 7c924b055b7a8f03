// Takes the place of transport_mpi.c in a build without MPI.
#include "cli/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool transport_open(Transport *transport, Error *error) {
  (void)error;
  const char *rank = getenv("OMPI_COMM_WORLD_RANK");
  if (rank && strcmp(rank, "1") == 0)
    fputs("warning: this binary was built without MPI, so each rank runs the whole command. Build it with "
          "make MPI=1.\n",
          stderr);
  *transport = SINGLE_RANK;
  return true;
}

void transport_close(void) {}

bool all_ranks_agree(uint64_t value) {
  (void)value;
  return true;
}
