// Cells of the tables that a job writes.
#pragma once

#include <stdio.h>

// The apostrophe keeps a spreadsheet from taking the text for a formula.
void write_csv_text(FILE *out, const char *text);
// Nor for a number or a date.
void write_csv_name(FILE *out, const char *name);
// After a comma. NaN leaves the cell empty.
void write_csv_number(FILE *out, double number);
