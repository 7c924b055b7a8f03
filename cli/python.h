// Runs the commands that are written in Python.
#pragma once

#include "cli/command.h"

// The command's `main`, listed in python/sectorsim/report/__main__.py, gets the output, "force" and how to
// print, then `options`, then the operands. What was not given, such as a NULL option, is empty there.
bool run_python(const char *command, Strings options, const Arguments *arguments, bool replace, Error *error);
