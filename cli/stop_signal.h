// Ctrl-C, SIGTERM and SIGHUP, turned into a request that a run stop in good order.
#ifndef SECTORSIM_CLI_STOP_SIGNAL_H
#define SECTORSIM_CLI_STOP_SIGNAL_H

void catch_stop_signals(void);

// The one that came, or 0. Any thread may ask.
int stop_signal(void);

#endif
