/* A zones file, or an editor's JSON. Whatever is taken must read back the same after a save. */
#include "fuzz.h"

#include <stdio.h>
#include <vigil/zones.h>

static void check_saved(const char *path) {
    g_autofree char *before = nullptr, *after = nullptr;
    if (!succeeds(vigil_zones_file_get(path, "gate", &before)))
        return;
    check_json(before);
    if (!succeeds(vigil_zones_file_set(path, "yard", "{}")))
        return;
    must(vigil_zones_file_get(path, "gate", &after));
    g_assert_cmpstr(before, ==, after);
}

void fuzz_zones(const uint8_t *bytes, size_t length) {
    write_file("zones.yaml", bytes, length);
    check_saved("zones.yaml");

    g_autofree char *json = as_text(bytes, length), *saved = nullptr;
    remove("edited.yaml");
    if (json && succeeds(vigil_zones_file_set("edited.yaml", "gate", json)))
        must(vigil_zones_file_get("edited.yaml", "gate", &saved));
}
