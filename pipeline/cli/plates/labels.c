#include "labels.h"

#include <jansson.h>
#include <vigil/text.h>

constexpr int MAX_FILE_BYTES = 256 << 20;

static VigilError *add_plate(GArray *plates, json_t *label) {
    Plate plate = {};
    json_t *text = json_object_get(label, "text");
    json_t *box = json_object_get(label, "box");
    const bool blank = !text || json_is_null(text) || g_strcmp0(json_string_value(text), "") == 0;
    if (!blank &&
        !(json_is_string(text) && vigil_plate_normalise(json_string_value(text), plate.text)))
        return vigil_error_new("`text` must be a plate of 1 to %d letters and digits, in quotes",
                               VIGIL_PLATE_SIZE - 1);
    if (box && json_unpack(box, "[FFFF!]", &plate.box.x, &plate.box.y, &plate.box.width,
                           &plate.box.height) != 0)
        return vigil_error_new("`box` must be [x, y, width, height]");
    if (!plate.text[0] && !box)
        return vigil_error_new("a plate needs a `text` or a `box`");
    g_array_append_val(plates, plate);
    return nullptr;
}

static VigilError *add_picture(Labels *labels, const char *folder, json_t *line) {
    const char *file = json_string_value(json_object_get(line, "file"));
    json_t *list = json_object_get(line, "plates");
    if (!file || !(list ? json_is_array(list) : json_object_get(line, "text") != nullptr))
        return vigil_error_new("a line needs a `file`, and a list of `plates` or a crop's `text`");
    if (labels->files->len && labels->crops != !list)
        return vigil_error_new("scenes (`plates`) and crops (`text`) can't share a folder");
    labels->crops = !list;
    GArray *plates = g_array_new(FALSE, FALSE, sizeof(Plate));
    g_ptr_array_add(labels->files, g_build_filename(folder, file, nullptr));
    g_ptr_array_add(labels->plates, plates);
    for (size_t i = 0; i < json_array_size(list); i++)
        VIGIL_TRY(add_plate(plates, json_array_get(list, i)));
    return list ? nullptr : add_plate(plates, line);
}

static VigilError *add_line(Labels *labels, const char *folder, const char *split,
                            const char *text) {
    json_error_t failure;
    json_t *line = json_loads(text, 0, &failure);
    if (!line)
        return vigil_error_new("not one JSON object a line: %s", failure.text);
    const bool wanted =
        !split || g_strcmp0(split, json_string_value(json_object_get(line, "split"))) == 0;
    VigilError *error = wanted ? add_picture(labels, folder, line) : nullptr;
    json_decref(line);
    return error;
}

VigilError *labels_load(const char *folder, const char *split, Labels *labels) {
    labels->files = g_ptr_array_new_with_free_func(g_free);
    labels->plates = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree char *path = g_build_filename(folder, "labels.jsonl", nullptr);
    g_autofree char *text = nullptr;
    size_t length = 0;
    VIGIL_TRY(vigil_text_load(path, MAX_FILE_BYTES, &text, &length));
    g_auto(GStrv) lines = g_strsplit_set(text, strchr(text, '\n') ? "\n" : "\r", -1);
    for (int i = 0; lines[i]; i++)
        if (*g_strstrip(lines[i]))
            VIGIL_TRY(vigil_error_prefix(add_line(labels, folder, split, lines[i]), "%s:%d", path,
                                         i + 1));
    if (labels->files->len == 0)
        return vigil_error_new("%s: no pictures are listed%s", path, split ? " in that split" : "");
    return nullptr;
}

void labels_clear(Labels *labels) {
    g_clear_pointer(&labels->files, g_ptr_array_unref);
    g_clear_pointer(&labels->plates, g_ptr_array_unref);
}
