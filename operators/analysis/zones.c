/* zones: attaches each camera's zones, masks and named directions to its frames. */
#include <vigil/operator.h>

#include "zone_file.h"
#include "zone_set.h"

typedef struct {
    const char *file;
    const VigilNode *zones, *masks, *directions;
    VigilField field;
    ZoneFile *watched;
    VigilBlob *from_config;
} Zones;

static const VigilOption options[] = {
    {VIGIL_OPTION_PATH(Zones, file),
     .help = "YAML file of each camera's zones, reloaded when it changes; it need not exist yet"},
    {VIGIL_OPTION_NODE(Zones, zones),
     .help = "Named polygons to watch, in fractions of the frame, for cameras not in the file"},
    {VIGIL_OPTION_NODE(Zones, masks), .help = "Named polygons to ignore, likewise"},
    {VIGIL_OPTION_NODE(Zones, directions),
     .help = "Named directions: up, down, left, right, nearer, farther or an arrow of two points"},
    {},
};

static const VigilFieldSpec fields[] = {
    {VIGIL_ADDS_AS(Zones, field, "zones", BLOB),
     .help = "The camera's zones, masks and directions; null if it has none"},
    {},
};

static VigilError *setup(void *state, VigilStage *stage) {
    Zones *self = state;
    if (self->zones || self->masks || self->directions)
        VIGIL_TRY(zone_parse(&(ZoneNodes){self->zones, self->masks, self->directions},
                             &self->from_config));
    return self->file ? zone_file_open(self->file, &self->watched) : nullptr;
}

static void teardown(void *state) {
    Zones *self = state;
    zone_file_free(self->watched);
    vigil_blob_unref(self->from_config);
}

static VigilError *open_camera(void *state, VigilStage *stage, const char *camera) {
    const Zones *self = state;
    if (self->watched && !self->from_config && zone_file_omits(self->watched, camera))
        vigil_log(VIGIL_LOG_WARNING, "%s: no camera '%s' here, so all of its picture is watched",
                  self->file, camera);
    return nullptr;
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    const Zones *self = state;
    VigilBlob *from_file =
        self->watched ? zone_file_lookup(self->watched, vigil_output_camera(out)) : nullptr;
    VigilTuple *result = vigil_output_derive(out, in);
    vigil_tuple_set_blob(result, self->field, from_file ? from_file : self->from_config);
    vigil_blob_unref(from_file);
    return vigil_output_emit(out, result);
}

const VigilOperator vigil_operator_zones = {
    .name = "zones",
    .summary = "Say where in the picture to watch, what to ignore, and what directions are called",
    .concurrency = VIGIL_PER_CAMERA,
    .state_size = sizeof(Zones),
    .options = options,
    .fields = fields,
    .setup = setup,
    .teardown = teardown,
    .open = open_camera,
    .process = process,
};
