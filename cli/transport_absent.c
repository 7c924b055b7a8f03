// Takes the place of post_mpi.c in a build without MPI.
#include "run/transport.h"

#include <stdlib.h>
#include <string.h>

bool post_open(Error *error) {
  (void)error;
  const char *rank = getenv("OMPI_COMM_WORLD_RANK");
  if (rank && strcmp(rank, "1") == 0)
    warn("this binary was built without MPI, so each rank runs the whole command. Build it with make MPI=1.");
  return true;
}

void post_close(void) {}

RankAddress post_address(void) {
  return (RankAddress){.ranks = 1, .core_sharers = 1};
}

bool post_all_agree(uint64_t value) {
  (void)value;
  return true;
}

void post_send(int to, int kind, const Bytes *body) {
  (void)to, (void)kind, (void)body;
}

bool post_receive(Message *message, double timeout_s) {
  (void)message, (void)timeout_s;
  return false;
}
