#include "base/gdal.h"

#include <dlfcn.h>
#include <string.h>

// The oldest is GDAL 3.4's. Each minor release adds one.
enum { OLDEST_SONAME = 30, NEWEST_SONAME = 50, CE_FAILURE = 3 };

static const GdalFunction own_functions[] = {GDAL_FUNCTION(Gdal, GDALAllRegister),
                                             GDAL_FUNCTION(Gdal, GDALGetDriverByName),
                                             GDAL_FUNCTION(Gdal, CPLQuietErrorHandler),
                                             GDAL_FUNCTION(Gdal, CPLPushErrorHandler),
                                             GDAL_FUNCTION(Gdal, CPLPopErrorHandler),
                                             GDAL_FUNCTION(Gdal, CPLErrorReset),
                                             GDAL_FUNCTION(Gdal, CPLGetLastErrorMsg),
                                             GDAL_FUNCTION(Gdal, CPLGetLastErrorType),
                                             GDAL_FUNCTION(Gdal, CPLSetThreadLocalConfigOption),
                                             GDAL_FUNCTION(Gdal, OSRGetPROJEnableNetwork),
                                             GDAL_FUNCTION(Gdal, OSRSetPROJEnableNetwork),
                                             {0}};

// It is never unloaded: its drivers stay registered, and its threads' destructors outlive a job.
static void *load_library(void) {
  void *library = NULL;
  for (int soname = NEWEST_SONAME; !library && soname >= OLDEST_SONAME; soname--)
    library = dlopen(textf("libgdal.so.%d", soname).text, RTLD_LAZY | RTLD_LOCAL);
  return library;
}

static bool find_functions(void *library, const GdalFunction *functions, void *calls, const char *purpose,
                           Error *error) {
  for (const GdalFunction *function = functions; function->name; function++) {
    void *address = dlsym(library, function->name);
    if (!address)
      return refuse(error, "%s needs GDAL's function %s, which the installed GDAL lacks.", purpose,
                    function->name);
    memcpy((char *)calls + function->offset, &address, sizeof address);
  }
  return true;
}

bool gdal_open(Gdal *gdal, const GdalFunction *functions, void *calls, const char *purpose, Error *error) {
  *gdal = (Gdal){0};
  void *library = load_library();
  if (!library)
    return refuse(
        error,
        "%s needs GDAL 3.4 or newer, and no libgdal.so could be loaded. On Debian and Ubuntu: sudo "
        "apt-get install gdal-bin. If it is installed elsewhere, as by conda, add its lib folder to "
        "LD_LIBRARY_PATH.",
        purpose);
  if (!find_functions(library, own_functions, gdal, purpose, error) ||
      !find_functions(library, functions, calls, purpose, error))
    return false;
  gdal->is_open = true;
  gdal->CPLPushErrorHandler(gdal->CPLQuietErrorHandler);
  if (!gdal->GDALGetDriverByName("HTTP")) // the last to be registered
    gdal->GDALAllRegister();
  if ((gdal->had_network = gdal->OSRGetPROJEnableNetwork()))
    gdal->OSRSetPROJEnableNetwork(false);
  gdal->CPLErrorReset();
  return true;
}

void gdal_close(Gdal *gdal) {
  if (gdal->had_network)
    gdal->OSRSetPROJEnableNetwork(true);
  if (gdal->is_open)
    gdal->CPLPopErrorHandler();
  *gdal = (Gdal){0};
}

bool gdal_failed(const Gdal *gdal) {
  return gdal->CPLGetLastErrorType() >= CE_FAILURE;
}

ShortText gdal_message(const Gdal *gdal) {
  const char *message = gdal->CPLGetLastErrorMsg();
  return printable(*message ? message : "GDAL gives no reason", 400);
}

bool check_local_path(const char *absolute_path, Error *error) {
  return strncmp(absolute_path, "/vsi", 4) != 0 ||
         refuse(error, "%s would be one of GDAL's virtual files. Only local files are opened.",
                absolute_path);
}
