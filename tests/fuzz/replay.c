/* Runs one target on its seeds and past findings, or on the files that follow its name. */
#include "fuzz.h"

#include <glob.h>

int main(int argc, char **argv) {
    g_assert_cmpint(argc, >=, 2);
    g_autofree char *corpus = source_path("tests/fuzz/corpus");
    g_autofree char *pattern = g_build_filename(corpus, argv[1], "*", nullptr);
    glob_t found;
    g_assert_cmpint(glob(pattern, 0, nullptr, &found), ==, 0);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (char **path = argc > 2 ? argv + 2 : found.gl_pathv; *path; path++)
        g_ptr_array_add(paths, g_canonicalize_filename(*path, nullptr));
    globfree(&found);

    g_setenv("FUZZ_TARGET", argv[1], true);
    LLVMFuzzerInitialize(&argc, &argv);
    for (guint i = 0; i < paths->len; i++) {
        g_printerr("%s\n", (char *)paths->pdata[i]);
        g_autofree char *content = nullptr;
        size_t length;
        g_assert_true(g_file_get_contents(paths->pdata[i], &content, &length, nullptr));
        /* Without GLib's closing zero, which would hide a read past the end. */
        g_autofree uint8_t *bytes = g_memdup2(content, length);
        LLVMFuzzerTestOneInput(bytes, length);
    }
    return 0;
}
