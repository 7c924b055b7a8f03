// A key's value inside a scenario: finding it, giving it a default, and putting it in words.
#pragma once

#include "config/keys.h"

// A table of keys and the struct that holds their values.
typedef struct {
  const Key *keys;
  void *base;
} Scope;

typedef struct {
  const Key *key; // NULL if there is none
  void *at;
} Value;

Scope root_scope(const Scenario *scenario);
Scope group_scope(Value group);
Scope item_scope(Value list, size_t index);
Value value_in(Scope scope, const Key *key);

// By dotted name.
Value find_value(Scope scope, const char *name);

// Sets a scalar; NAN makes it absent.
void set_value(Value value, double number);
void set_defaults(Scope scope);
void set_absent(Scope scope); // of a zeroed struct
// Gives each key of `item` the value of its namesake in `from`.
void inherit_values(Scope item, Scope from);
// Between namesakes that are neither groups nor lists of them.
bool copy_value(Value to, Value from, Error *error);
void free_values(Scope scope);

// By its name in --set, such as interferers[0].x_m; NULL if there is none.
const Key *key_of_override(const char *name);

bool is_text(const Key *key);
bool is_absent(Value value);
bool is_default(Value value); // without regard to presets
// False or zero, which asks for nothing and so cannot be ignored.
bool is_off(Value value);

// As a config spells it. An absent value is "none", and a list of groups "given".
ShortText spell_value(Value value);
// Completes "it must be ...".
ShortText legal_values(const Key *key);
// What an antenna key takes besides a path. They end with NULL.
const char *const *named_antennas(const Key *key);

// The part of a condition that does not hold.
typedef struct {
  ShortText key;
  bool sibling; // the key's name is relative to the scope
  ShortText reason;
} Unmet;

// A NULL condition always holds. `unmet` may be NULL.
bool condition_holds(const Scenario *scenario, Scope scope, const char *condition, Unmet *unmet);

bool key_applies(const Scenario *scenario, Scope scope, const Key *key, Unmet *unmet);
