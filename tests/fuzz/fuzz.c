#include "fuzz.h"

#include <stdio.h>
#include <unistd.h>
#include <vigil/log.h>

static FuzzFunction *target;

static void ignore_line(VigilLogLevel level, const char *line, void *data) {
    g_assert_true(g_utf8_validate(line, -1, nullptr) && !strchr(line, '\n'));
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    vigil_log_set_handler(ignore_line, nullptr);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_autofree char *folder = scratch_path(".");
    g_assert_no_errno(chdir(folder));
#define X(name)                                                                                    \
    if (g_strcmp0(g_getenv("FUZZ_TARGET"), #name) == 0)                                            \
        target = fuzz_##name;
    FUZZ_TARGETS
#undef X
    g_assert_nonnull(target);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    target(bytes, length);
    return 0;
}

bool succeeds(VigilError *error) {
    if (!error)
        return true;
    const char *message = vigil_error_message(error);
    g_assert_true(*message && g_utf8_validate(message, -1, nullptr));
    vigil_error_free(error);
    return false;
}

void must(VigilError *error) {
    if (error)
        g_error("%s", vigil_error_message(error));
}

char *as_text(const uint8_t *bytes, size_t length) {
    const char *text = length ? (const char *)bytes : "";
    return g_utf8_validate_len(text, length, nullptr) ? g_strndup(text, length) : nullptr;
}

void write_file(const char *path, const void *bytes, size_t length) {
    FILE *file = fopen(path, "wbe");
    g_assert_nonnull(file);
    g_assert_true(length == 0 || fwrite(bytes, length, 1, file) == 1);
    g_assert_no_errno(fclose(file));
}

void check_json(const char *text) {
    json_error_t problem;
    json_auto_t *json = json_loads(text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, &problem);
    if (!json)
        g_error("%s in %s", problem.text, text);
}

void check_tuple(const VigilTuple *tuple) {
    g_assert_nonnull(vigil_tuple_text(tuple, VIGIL_FIELD_CAMERA));
    g_assert_false(vigil_tuple_is_null(tuple, VIGIL_FIELD_TIME));
    g_autofree char *json = vigil_tuple_json(tuple, nullptr, 0);
    check_json(json);
    for (VigilField field = 0; field < vigil_schema_count(vigil_tuple_schema(tuple)); field++) {
        const VigilValue *value = vigil_tuple_value(tuple, field);
        g_free(vigil_value_format(value));
        VigilHash hash;
        if (value->type == VIGIL_TYPE_BLOB)
            must(vigil_blob_hash(value->blob, &hash));
    }
}
