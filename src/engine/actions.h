// Checks a stepping caller's actions, and says in words why one is illegal.
#pragma once

#include "engine/stepper.h"

// Points those that the device cannot read at copies that it can.
bool accept_actions(Stepper *stepper, Actions *actions, Error *error);
