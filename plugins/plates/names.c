#include "names.h"

#include <vigil/text.h>

constexpr int MAX_FILE_BYTES = 16 << 20;

GStrv names_split(const char *text) {
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (char **line = lines; *line; line++)
        if (**line)
            g_strv_builder_add(names, g_strstrip(*line));
    return g_strv_builder_end(names);
}

VigilError *names_load(const char *path, GStrv *names) {
    g_autofree char *text = nullptr;
    size_t length = 0;
    VIGIL_TRY(vigil_text_load(path, MAX_FILE_BYTES, &text, &length));
    *names = names_split(text);
    return nullptr;
}
