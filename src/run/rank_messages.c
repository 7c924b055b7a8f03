#include "run/rank_messages.h"

#include "base/version.h"

void pack_job(Bytes *body, const RunOptions *run_options, const InputBundle *inputs) {
  bytes_add_text(body, SECTORSIM_VERSION);
  bytes_add(body, run_options, sizeof *run_options);
  bytes_add_text(body, inputs->config_text);
  bytes_add_text(body, inputs->config_path);
  for (size_t i = 0; i < inputs->file_count; i++) {
    bytes_add_text(body, inputs->files[i].path);
    bytes_add_text(body, inputs->files[i].text);
  }
}

static bool load_bundle(const InputBundle *inputs, Network *network, Error *error) {
  return network_load(network, &(ConfigSource){.path = "the config from rank 0", .rerun = inputs}, NULL,
                      error) &&
         (strcmp(network->scenario.inputs->config_text, inputs->config_text) == 0 ||
          fail(error, "it reads the config otherwise than rank 0"));
}

bool unpack_job(const Bytes *body, RunOptions *run_options, Network *network, Error *error) {
  *network = (Network){0};
  if (!bytes_ok(body, error))
    return false;
  BytesReader reader = bytes_reader(body);
  const char *version = bytes_take_text(&reader);
  if (strcmp(version, SECTORSIM_VERSION) != 0)
    return fail(error, "it runs sectorsim " SECTORSIM_VERSION ", and rank 0 %s", version);
  bytes_take_into(&reader, run_options, sizeof *run_options);
  const char *config_text = bytes_take_text(&reader), *config_path = bytes_take_text(&reader);
  if (reader.damaged)
    return fail(error, DIFFERENT_BUILDS);
  InputBundle inputs = {.config_text = copy_text(config_text, error),
                        .config_path = config_path ? copy_text(config_path, error) : NULL};
  while (reader.left && error->status == STATUS_OK) {
    const char *path = bytes_take_text(&reader), *text = bytes_take_text(&reader);
    bundle_add(&inputs, path, text ? copy_text(text, error) : NULL, error);
  }
  bool loaded = error->status == STATUS_OK && load_bundle(&inputs, network, error);
  bundle_free(&inputs);
  return loaded;
}

void pack_slab(Bytes *body, const Field *field, const Slab *slab, const void *values) {
  bytes_add(body, &(size_t){(size_t)(field - fields)}, sizeof(size_t));
  bytes_add(body, slab, sizeof *slab);
  bytes_add(body, values, slab->values * type_size(field->type));
}

bool unpack_slabs(const Bytes *body, const Sink *sink, Error *error) {
  for (BytesReader reader = bytes_reader(body); reader.left;) {
    size_t index = 0, size;
    bytes_take_into(&reader, &index, sizeof index);
    const Slab *slab = bytes_take_sized(&reader, sizeof *slab);
    const void *values = bytes_take(&reader, &size);
    if (reader.damaged || index >= field_count || size != slab->values * type_size(fields[index].type))
      return fail(error, DIFFERENT_BUILDS);
    if (!sink->write(sink->context, &fields[index], slab, values, error))
      return false;
  }
  return true;
}

void send_value(const Transport *transport, int to, MessageKind kind, const void *value, size_t size) {
  transport->send(to, (int)kind, &(Bytes){.data = (char *)value, .size = size});
}

bool read_value(const Message *message, void *value, size_t size, Error *error) {
  if (!bytes_ok(&message->body, error))
    return false;
  if (message->body.size != size)
    return fail(error, DIFFERENT_BUILDS);
  memcpy(value, message->body.data, size);
  return true;
}
