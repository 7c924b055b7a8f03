// What belongs to the whole process, and so to the command and not to the library: signals, exit handlers,
// the environment and MPI.
#pragma once

#include "run/transport.h"

void start_process(void);
void end_process(void); // just before main returns

// The name of the signal that has asked for a stop, or NULL. Until the first call, which comes when there is
// work to save, Ctrl-C, SIGTERM and SIGHUP end the process at once.
const char *stop_signal(void *unused);

// Without MPI, or without a launcher, there is one rank.
bool transport_open(Transport *transport, Error *error);
void transport_close(void); // waits for the other ranks
// Whether all ranks give the same value. Every one must ask.
bool all_ranks_agree(uint64_t value);
