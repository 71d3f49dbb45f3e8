/* exif: what a JPEG says about itself, from its header alone. */
#include <glib.h>
#include <vigil/exif.h>
#include <vigil/operator.h>

typedef struct {
    int tag;
    VigilField field;
} NamedTag;

typedef struct {
    const char *input;
    const char *const *tags;
    VigilField frame, width, height, orientation, make, model, taken, taken_offset;
    VigilField latitude, longitude, altitude, exposure, f_number, iso, focal_length;
    NamedTag *named;
    size_t named_count;
} Exif;

static const VigilOption options[] = {
    {VIGIL_OPTION_TEXT(Exif, input, "frame"), .help = "Field holding the picture"},
    {VIGIL_OPTION_LIST(Exif, tags),
     .help = "More tags, by their names in the EXIF standard, such as LensModel; each adds a text "
             "field of that name"},
    {},
};

static const VigilFieldSpec fields[] = {
    {VIGIL_READS(Exif, frame, BLOB), .option = "input",
     .help = "A JPEG; a frame of video gives only its size"},
    {VIGIL_ADDS(Exif, width, INT), .help = "Pixels across, as stored"},
    {VIGIL_ADDS(Exif, height, INT), .help = "Pixels down, as stored"},
    {VIGIL_ADDS(Exif, orientation, INT), .help = "As written; 1 is upright, and 2 to 8 are turned"},
    {VIGIL_ADDS(Exif, make, TEXT), .help = "The camera's maker"},
    {VIGIL_ADDS(Exif, model, TEXT), .help = "The camera's model"},
    {VIGIL_ADDS(Exif, taken, TEXT), .help = "The camera's clock, as written: 2008:10:22 16:28:39"},
    {VIGIL_ADDS(Exif, taken_offset, TEXT), .help = "That clock's offset from UTC: +03:00"},
    {VIGIL_ADDS(Exif, latitude, DOUBLE), .help = "Degrees north; null without a GPS fix"},
    {VIGIL_ADDS(Exif, longitude, DOUBLE), .help = "Degrees east"},
    {VIGIL_ADDS(Exif, altitude, DOUBLE), .help = "Metres above sea level"},
    {VIGIL_ADDS(Exif, exposure, DOUBLE), .help = "Seconds that the shutter was open"},
    {VIGIL_ADDS(Exif, f_number, DOUBLE), .help = "The aperture"},
    {VIGIL_ADDS(Exif, iso, INT), .help = "The sensitivity"},
    {VIGIL_ADDS(Exif, focal_length, DOUBLE), .help = "Millimetres"},
    {},
};

static VigilError *add_tag(VigilSchema *schema, const char *name, NamedTag *named) {
    VIGIL_TRY(vigil_exif_find_tag(name, &named->tag));
    VigilField taken = vigil_schema_find(schema, name);
    if (taken == VIGIL_FIELD_NONE)
        return vigil_schema_add(schema, name, VIGIL_TYPE_TEXT, &named->field);
    named->field = VIGIL_FIELD_NONE; /* such as Make, which is added anyway */
    return nullptr;
}

static VigilError *setup(void *state, VigilStage *stage) {
    Exif *self = state;
    self->named_count = self->tags ? g_strv_length((char **)self->tags) : 0;
    self->named = g_new(NamedTag, self->named_count);
    for (size_t i = 0; i < self->named_count; i++)
        VIGIL_TRY(vigil_stage_blame(
            stage, "tags", add_tag(vigil_stage_output(stage, 0), self->tags[i], &self->named[i])));
    return nullptr;
}

static void teardown(void *state) {
    g_free(((Exif *)state)->named);
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    const Exif *self = state;
    VigilBlob *frame = vigil_tuple_blob(in, self->frame);
    if (!frame)
        return vigil_output_emit(out, vigil_output_derive(out, in));
    const VigilExif *exif;
    VIGIL_TRY(vigil_exif_read(frame, &exif));

    VigilTuple *result = vigil_output_derive(out, in);
    vigil_tuple_set_int(result, self->width, exif->width);
    vigil_tuple_set_int(result, self->height, exif->height);
    vigil_tuple_set(result, self->orientation, &exif->orientation);
    vigil_tuple_set(result, self->make, &exif->make);
    vigil_tuple_set(result, self->model, &exif->model);
    vigil_tuple_set(result, self->taken, &exif->taken);
    vigil_tuple_set(result, self->taken_offset, &exif->offset);
    vigil_tuple_set(result, self->latitude, &exif->latitude);
    vigil_tuple_set(result, self->longitude, &exif->longitude);
    vigil_tuple_set(result, self->altitude, &exif->altitude);
    vigil_tuple_set(result, self->exposure, &exif->exposure);
    vigil_tuple_set(result, self->f_number, &exif->f_number);
    vigil_tuple_set(result, self->iso, &exif->iso);
    vigil_tuple_set(result, self->focal_length, &exif->focal_length);
    for (size_t i = 0; i < self->named_count; i++) {
        g_autofree char *text = vigil_exif_tag(exif, self->named[i].tag);
        vigil_tuple_set_text(result, self->named[i].field, text);
    }
    return vigil_output_emit(out, result);
}

const VigilOperator vigil_operator_exif = {
    .name = "exif",
    .summary = "Add a JPEG's size, camera, time, position and exposure, without decoding it",
    .concurrency = VIGIL_STATELESS,
    .state_size = sizeof(Exif),
    .options = options,
    .fields = fields,
    .setup = setup,
    .teardown = teardown,
    .process = process,
};
