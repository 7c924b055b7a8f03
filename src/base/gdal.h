// GDAL, loaded only by a job that needs it: it is slow to start, and the build needs neither it nor its
// headers. Each user declares the C functions that it calls as a struct of pointers with GDAL's names:
//
//   typedef struct { void (*GDALClose)(void *dataset); } Calls;
//   static const GdalFunction functions[] = {GDAL_FUNCTION(Calls, GDALClose), {0}};
#pragma once

#include "base/text.h"

typedef struct {
  const char *name; // NULL ends a table
  size_t offset;
} GdalFunction;

#define GDAL_FUNCTION(Calls, name)                                                                           \
  { #name, offsetof(Calls, name) }

// Flags of GDALOpenEx, and values of GDALDataType.
enum { GDAL_OF_RASTER = 2, GDAL_OF_VECTOR = 4, GDAL_OF_VERBOSE_ERROR = 64 };
enum { GDT_BYTE = 1, GDT_UINT16, GDT_INT16, GDT_UINT32, GDT_INT32, GDT_FLOAT32, GDT_FLOAT64 };

typedef struct {
  void (*GDALAllRegister)(void);
  void *(*GDALGetDriverByName)(const char *name);
  void (*CPLQuietErrorHandler)(int kind, int number, const char *message);
  void (*CPLPushErrorHandler)(void (*handler)(int, int, const char *));
  void (*CPLPopErrorHandler)(void);
  void (*CPLErrorReset)(void);
  const char *(*CPLGetLastErrorMsg)(void);
  int (*CPLGetLastErrorType)(void);
  void (*CPLSetThreadLocalConfigOption)(const char *key, const char *value);
  int (*OSRGetPROJEnableNetwork)(void);
  void (*OSRSetPROJEnableNetwork)(int enabled);
  bool is_open, had_network;
} Gdal;

// Fills `calls`. Until gdal_close, GDAL prints nothing on this thread and PROJ stays off the network.
// `purpose` completes "... needs GDAL", as in "reading dem.tif". Close it whatever the outcome.
bool gdal_open(Gdal *gdal, const GdalFunction *functions, void *calls, const char *purpose, Error *error);
void gdal_close(Gdal *gdal);

// Whether GDAL's last message on this thread is of a failure, and its text.
bool gdal_failed(const Gdal *gdal);
ShortText gdal_message(const Gdal *gdal);

// Refuses what GDAL would take for one of its virtual files, some of which are on the network.
bool check_local_path(const char *absolute_path, Error *error);
