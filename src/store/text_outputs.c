#include "store/text_outputs.h"

#include "store/destination.h"
#include "store/staged_file.h"

bool write_text_outputs(const TextOutput *outputs, size_t count, const Scenario *scenario, bool replace,
                        Error *error) {
  StagedFile files[MAX_TEXT_OUTPUTS];
  size_t claimed = 0;
  bool done = true;
  for (size_t i = 0; done && i < count; i++)
    done = check_inputs_are_kept(scenario, outputs[i].path, error);
  for (; done && claimed < count; claimed++) {
    StagedFile *file = &files[claimed];
    size_t size = strlen(outputs[claimed].text);
    done = staged_claim(file, outputs[claimed].path, replace, error) &&
           staged_restart(file, (double)size, error) &&
           staged_write(file, outputs[claimed].text, size, 0, error) && staged_sync(file, error);
  }
  for (size_t i = 0; i < claimed; i++) {
    done = done && staged_commit(&files[i], error);
    staged_end(&files[i]);
  }
  return done;
}
