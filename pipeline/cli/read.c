/* vigil read: the plates in stills. */
#include "plates/annotate.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <vigil/text.h>

typedef struct {
    gboolean json;
    char *draw;
    GHashTable *drawn; /* how many pictures have had each name */
} Output;

static json_t *other_readings(const Plate *plate) {
    VigilReading readings[VIGIL_MAX_READINGS];
    const int count = vigil_readings_parse(plate->readings, readings);
    json_t *others = json_array();
    for (int i = 1; i < count; i++)
        json_array_append_new(others, json_pack("{ss sf}", "text", readings[i].text, "confidence",
                                                readings[i].probability));
    return others;
}

static void print_json(const Still *still) {
    json_t *plates = json_array();
    json_t *unreadable = json_array();
    for (unsigned i = 0; i < still->plates->len; i++) {
        const Plate *plate = &g_array_index(still->plates, Plate, i);
        json_t *box = json_pack("[iiii]", (int)plate->box.x, (int)plate->box.y,
                                (int)plate->box.width, (int)plate->box.height);
        if (plate->text[0])
            json_array_append_new(plates, json_pack("{ss sf so so}", "text", plate->text,
                                                    "confidence", plate->confidence, "box", box,
                                                    "alternatives", other_readings(plate)));
        else
            json_array_append_new(unreadable, json_pack("{so}", "box", box));
    }
    g_autofree char *file = g_utf8_make_valid(still->file, -1);
    json_t *line =
        json_pack("{ss so so}", "file", file, "plates", plates, "unreadable", unreadable);
    json_dumpf(line, stdout, JSON_COMPACT | JSON_REAL_PRECISION(3));
    json_decref(line);
    putchar('\n');
}

static void print_text(const Still *still) {
    g_autofree char *file = vigil_text_printable(still->file);
    if (still->plates->len == 0)
        printf("%s: no plate\n", file);
    for (unsigned i = 0; i < still->plates->len; i++) {
        const Plate *plate = &g_array_index(still->plates, Plate, i);
        if (plate->text[0])
            printf("%s: %s  %d%%", file, plate->text, (int)(plate->confidence * 100));
        else
            printf("%s: unreadable plate", file);
        printf("  at %.0f,%.0f %.0fx%.0f\n", plate->box.x, plate->box.y, plate->box.width,
               plate->box.height);
    }
}

/* The suffix keeps an original safe when DIR is its own folder. */
static VigilError *draw(const Output *output, const Still *still) {
    char *stem = g_path_get_basename(still->file);
    char *extension = strrchr(stem, '.');
    if (extension)
        *extension = '\0';
    const int count = GPOINTER_TO_INT(g_hash_table_lookup(output->drawn, stem)) + 1;
    g_autofree char *path = count == 1
                                ? g_strdup_printf("%s/%s.plates.jpg", output->draw, stem)
                                : g_strdup_printf("%s/%s.plates-%d.jpg", output->draw, stem, count);
    g_hash_table_insert(output->drawn, stem, GINT_TO_POINTER(count));
    return annotate_still(still, path);
}

static VigilError *receive(const Still *still, void *data) {
    const Output *output = data;
    (output->json ? print_json : print_text)(still);
    if (fflush(stdout) != 0)
        return vigil_error_new("standard output: %s", g_strerror(errno));
    return output->draw ? draw(output, still) : nullptr;
}

/* A folder stands for its JPEGs. Anything else is left for the source to open or complain of. */
static VigilError *add_files(GPtrArray *files, const char *path) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, nullptr);
    if (!folder) {
        g_ptr_array_add(files, g_strdup(path));
        return nullptr;
    }
    GPtrArray *found = g_ptr_array_new();
    for (const char *name = g_dir_read_name(folder); name; name = g_dir_read_name(folder)) {
        g_autofree char *lower = g_ascii_strdown(name, -1);
        if (name[0] != '.' && (g_str_has_suffix(lower, ".jpg") || g_str_has_suffix(lower, ".jpeg")))
            g_ptr_array_add(found, g_build_filename(path, name, nullptr));
    }
    const bool empty = found->len == 0;
    g_ptr_array_sort(found, vigil_text_order);
    g_ptr_array_extend_and_steal(files, found);
    return empty ? vigil_error_new("%s: the folder has no JPEG files", path) : nullptr;
}

static int run(const Command *self, int argc, char **argv) {
    g_autoptr(GHashTable) drawn = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autofree char *folder = nullptr;
    Output output = {.drawn = drawn};
    g_auto(Stills) stills = {
        .files = g_ptr_array_new_with_free_func(g_free), .receive = receive, .data = &output};
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &output.json, "One JSON object for each image", nullptr},
        {"draw", 0, 0, G_OPTION_ARG_FILENAME, &folder, "Save annotated pictures here", "DIR"},
        {},
    };
    g_autofree GOptionEntry *shared = stills_options(&stills);
    g_auto(GStrv) paths = cli_parse(self, entries, shared, argc, argv, 1, -1);
    if (!paths)
        return EXIT_USAGE;
    output.draw = folder;
    if (folder && g_mkdir_with_parents(folder, 0777) != 0)
        return cli_fail(vigil_error_new("%s: %s", folder, g_strerror(errno)), EXIT_USAGE);
    int listing = EXIT_DONE;
    for (char **path = paths; *path; path++) {
        VigilError *error = add_files(stills.files, *path);
        listing = error ? cli_fail(error, EXIT_FAILED) : listing;
    }
    const int reading = stills_read(&stills);
    return MAX(listing, reading);
}

const Command command_read = {
    .name = "read",
    .arguments = "IMAGE...",
    .summary = "Read the plates in JPEG photos, or folders of them",
    .examples = "  vigil read car.jpg\n"
                "  vigil read --json --region gb photos/\n"
                "  vigil read --draw annotated/ --min-width 0.015 4k-*.jpg\n",
    .run = run,
};
