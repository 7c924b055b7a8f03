// A failure on its way up to the library's caller.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// The library's statuses, which are also the command's exit statuses.
typedef enum { STATUS_OK = 0, STATUS_DIFFERENT = 1, STATUS_BAD_INPUT = 2, STATUS_FAILED = 3 } Status;

typedef struct {
  Status status;
  char message[2048];
} Error;

// Keeps the first failure, which is the cause of any that follow.
void error_set(Error *error, Status status, const char *format, ...) PRINTF_LIKE(3);

// Copies the failure, if `cause` holds one, and is then false.
bool error_pass(Error *error, const Error *cause);

// Adds a sentence to the message.
void error_append(Error *error, const char *format, ...) PRINTF_LIKE(2);

// Both are false, for `return refuse(error, ...)`.
#define refuse(error, ...) (error_set(error, STATUS_BAD_INPUT, __VA_ARGS__), false)
#define fail(error, ...) (error_set(error, STATUS_FAILED, __VA_ARGS__), false)

// Zeroed memory, or NULL and an error.
void *allocate(size_t count, size_t size, Error *error);
char *copy_text(const char *text, Error *error);
