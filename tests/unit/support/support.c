#include "support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *scratch_folder;
static pid_t scratch_owner; /* a forked child must leave the folder alone */

void check_error(VigilError *error, const char *expected, const char *file, int line) {
    const char *message = error ? vigil_error_message(error) : nullptr;
    bool as_expected = expected ? message && strstr(message, expected) : !message;
    if (!as_expected)
        print_error("expected %s, but got %s\n", expected ? expected : "success",
                    message ? message : "success");
    vigil_error_free(error);
    if (!as_expected)
        _fail(file, line);
}

char *source_path(const char *name) {
    const char *root = g_getenv("VIGIL_SOURCE_DIR");
    return g_build_filename(root ? root : ".", name, nullptr);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
    return remove(path);
}

static void remove_scratch() {
    if (getpid() == scratch_owner)
        nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *scratch_path(const char *name) {
    if (!scratch_folder) {
        scratch_folder = g_dir_make_tmp("vigil-test-XXXXXX", nullptr);
        assert_non_null(scratch_folder);
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    return g_build_filename(scratch_folder, name, nullptr);
}

char *scratch_file(const char *name, const char *text) {
    char *path = scratch_path(name);
    assert_true(g_file_set_contents(path, text, -1, nullptr));
    return path;
}
