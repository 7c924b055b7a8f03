// The only file that calls MPI. Its own failures are fatal, and end the whole job.
#define _GNU_SOURCE // NOLINT: for sched_getaffinity
#include "cli/process.h"

#include "base/clock.h"

#include <math.h>
#include <mpi.h>
#include <sched.h>
#include <stdlib.h>

// A Message is an MPI message tagged with its kind that holds the body's size, and then the body in chunks.
enum { CHUNK_TAG = 1001, CHUNK_BYTES = 1 << 20 };

#define SHORTEST_SLEEP_S 2e-5
#define LONGEST_SLEEP_S 1e-3

static bool started;

static void find_neighbours(RankAddress *address) {
  MPI_Comm node;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &address->node_rank);
  MPI_Comm_size(node, &address->node_ranks);
  cpu_set_t own;
  CPU_ZERO(&own);
  sched_getaffinity(0, sizeof own, &own);
  for (int neighbour = 0; neighbour < address->node_ranks; neighbour++) {
    cpu_set_t shared = own;
    MPI_Bcast(&shared, sizeof shared, MPI_BYTE, neighbour, node);
    CPU_AND(&shared, &shared, &own);
    address->core_sharers += neighbour != address->node_rank && CPU_COUNT(&shared) > 0;
  }
  MPI_Comm_free(&node);
}

void transport_close(void) {
  if (started) {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
  }
}

bool all_ranks_agree(uint64_t value) {
  uint64_t bits[] = {value, ~value};
  if (started)
    MPI_Allreduce(MPI_IN_PLACE, bits, 2, MPI_UINT64_T, MPI_BOR, MPI_COMM_WORLD);
  return !(bits[0] & bits[1]);
}

static int chunk_at(uint64_t done, uint64_t size) {
  return size - done < CHUNK_BYTES ? (int)(size - done) : CHUNK_BYTES;
}

static void send_to_rank(int to, int kind, const Bytes *body) {
  if (!body) {
    MPI_Request request;
    MPI_Isend(NULL, 0, MPI_UINT64_T, to, kind, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
    return; // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): a freed request needs no wait
  }
  uint64_t size = body->size;
  MPI_Send(&size, 1, MPI_UINT64_T, to, kind, MPI_COMM_WORLD);
  for (uint64_t done = 0; done < size; done += CHUNK_BYTES)
    MPI_Send(body->data + done, chunk_at(done, size), MPI_BYTE, to, CHUNK_TAG, MPI_COMM_WORLD);
}

// MPI's own waits spin, which would take a core from the simulation.
static bool await_message(MPI_Status *status, double timeout_s) {
  for (double start_s = clock_seconds();;) {
    int found;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, status);
    if (!found) // the first may only have fetched it
      MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, status);
    double waited_s = clock_seconds() - start_s;
    if (found || waited_s >= timeout_s)
      return found;
    pause_seconds(fmin(fmax(waited_s / 2, SHORTEST_SLEEP_S), LONGEST_SLEEP_S));
  }
}

static bool receive_from_any(Message *message, double timeout_s) {
  static char discarded[CHUNK_BYTES]; // for a body that does not fit, whose sender must not be left waiting
  MPI_Status status;
  if (!await_message(&status, timeout_s))
    return false;
  uint64_t size = 0;
  message->from = status.MPI_SOURCE;
  message->kind = status.MPI_TAG;
  MPI_Recv(&size, 1, MPI_UINT64_T, message->from, message->kind, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  message->body.incomplete = false;
  bool fits = bytes_resize(&message->body, size);
  for (uint64_t done = 0; done < size; done += CHUNK_BYTES)
    MPI_Recv(fits ? message->body.data + done : discarded, chunk_at(done, size), MPI_BYTE, message->from,
             CHUNK_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return true;
}

// Without a launcher MPI is left alone: starting it would be slow, and can fail on a login node.
bool transport_open(Transport *transport, Error *error) {
  *transport = (Transport){SINGLE_RANK.address, send_to_rank, receive_from_any};
  if (!getenv("OMPI_COMM_WORLD_SIZE") && !getenv("PMIX_RANK") && !getenv("PMI_RANK"))
    return true;
  int threading;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading);
  started = true;
  if (threading < MPI_THREAD_SERIALIZED)
    return fail(error, "this MPI library cannot be called from a second thread");
  MPI_Comm_rank(MPI_COMM_WORLD, &transport->address.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &transport->address.ranks);
  find_neighbours(&transport->address);
  return true;
}
