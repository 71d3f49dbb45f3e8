/* vigil new plugin: writes a working plugin to start from. Its files are in kit/template/. */
#include "cli.h"

#include <errno.h>
#include <gio/gio.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define TEMPLATE "/vigil/template/"
#define PLACEHOLDER "PLUGIN_NAME"

static VigilError *check_name(const char *name) {
    static const char *const meson_targets[] = {
        "all",   "benchmark", "clean",       "coverage", "dist",      "distcheck", "install",
        "phony", "PHONY",     "reconfigure", "test",     "uninstall", nullptr};
    if (!g_regex_match_simple("\\A[A-Za-z][A-Za-z0-9_]{0,47}\\z", name, G_REGEX_RAW, 0))
        return vigil_error_new(
            "'%s' can't name an operator; use up to 48 letters, digits, _ and -, "
            "beginning with a letter",
            name);
    if (g_strv_contains(meson_targets, name))
        return vigil_error_new("Meson keeps the name '%s' for itself; choose another", name);

    VigilRegistry *registry = nullptr;
    const VigilOperator *op = nullptr;
    VIGIL_TRY(cli_registry(nullptr, &registry));
    vigil_error_free(vigil_registry_operator(registry, name, &op));
    vigil_registry_free(registry);
    return op ? vigil_error_new("there is already an operator '%s'; choose another name", name)
              : nullptr;
}

static VigilError *make_folder(const char *path) {
    return mkdir(path, 0777) == 0 ? nullptr : vigil_error_new("%s: %s", path, g_strerror(errno));
}

static VigilError *write_file(const char *path, const void *bytes, size_t length) {
    g_autoptr(GError) failure = nullptr;
    if (!g_file_set_contents(path, bytes, (gssize)length, &failure))
        return vigil_error_new("%s: %s", path, failure->message);
    return nullptr;
}

static GString *filled_in(const char *text, const char *name) {
    GString *result = g_string_new(text);
    g_string_replace(result, PLACEHOLDER, name, 0);
    return result;
}

/* `part` is a path in the template; a folder's is empty or ends with a slash. */
static VigilError *copy_template(const char *part, const char *folder, const char *name) {
    g_autofree char *resource = g_strconcat(TEMPLATE, part, nullptr);
    g_autofree char *target = g_strconcat(folder, "/", part, nullptr);
    g_autoptr(GString) path = filled_in(target, name);
    g_autoptr(GBytes) contents = g_resources_lookup_data(resource, 0, nullptr);
    if (contents) {
        g_autoptr(GString) text = filled_in(g_bytes_get_data(contents, nullptr), name);
        return write_file(path->str, text->str, text->len);
    }
    VIGIL_TRY(make_folder(path->str));
    g_auto(GStrv) children = g_resources_enumerate_children(resource, 0, nullptr);
    for (char **child = children; child && *child; child++) {
        g_autofree char *inner = g_strconcat(part, *child, nullptr);
        VIGIL_TRY(copy_template(inner, folder, name));
    }
    return nullptr;
}

/* An evenly grey JPEG, for the template's case to replay. */
static VigilError *write_frame(const char *folder, const char *name, uint8_t level) {
    uint8_t pixels[48][64];
    memset(pixels, level, sizeof pixels);
    VigilPlanes planes = {VIGIL_PLANES_GREY, 64, 48, {pixels[0]}, {64}};
    VigilBlob *frame = nullptr, *jpeg = nullptr;
    const uint8_t *bytes = nullptr;
    g_autofree char *path = g_build_filename(folder, name, nullptr);
    VIGIL_TRY(vigil_frame_wrap(&planes, nullptr, nullptr, &frame));
    VigilError *error = vigil_frame_jpeg(frame, &jpeg);
    if (!error)
        error = vigil_blob_bytes(jpeg, &bytes);
    if (!error)
        error = write_file(path, bytes, vigil_blob_length(jpeg));
    vigil_blob_unref(jpeg);
    vigil_blob_unref(frame);
    return error;
}

static VigilError *write_plugin(const char *folder, const char *name) {
    g_autofree char *frames = g_build_filename(folder, "tests", "frames", nullptr);
    VIGIL_TRY(copy_template("", folder, name));
    VIGIL_TRY(make_folder(frames));
    VIGIL_TRY(write_frame(frames, "1-noon.jpg", 180));
    VIGIL_TRY(write_frame(frames, "2-dusk.jpg", 60));
    return write_frame(frames, "3-night.jpg", 10);
}

static int run(const Command *self, int argc, char **argv) {
    g_auto(GStrv) words = cli_parse(self, nullptr, nullptr, argc, argv, 2, 2);
    if (!words)
        return EXIT_USAGE;
    if (strcmp(words[0], "plugin") != 0)
        return cli_fail(vigil_error_new("`vigil new plugin NAME` is all that can be made"),
                        EXIT_USAGE);
    const char *folder = words[1];
    /* SQL would read a dash in the function's name as a minus. */
    g_autofree char *name = g_strdelimit(g_strdup(folder), "-", '_');
    VigilError *error = check_name(name);
    if (!error && g_file_test(folder, G_FILE_TEST_EXISTS))
        error = vigil_error_new("%s already exists; nothing was written", folder);
    if (error)
        return cli_fail(error, EXIT_USAGE);
    error = write_plugin(folder, name);
    if (error)
        return cli_fail(error, EXIT_FAILED);
    printf("Wrote %s/. To build, test and run it:\n\n"
           "  cd %s\n"
           "  meson setup build\n"
           "  meson test -C build\n"
           "  vigil run %s.yaml --plugin-dir build --set source=tests/frames\n",
           folder, folder, name);
    return EXIT_DONE;
}

const Command command_new = {
    .name = "new",
    .arguments = "plugin NAME",
    .summary = "Write a working plugin, with a config and tests, to start from",
    .examples = "  vigil new plugin dusk\n",
    .run = run,
};
