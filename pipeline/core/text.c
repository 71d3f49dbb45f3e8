#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vigil/text.h>

static VigilError *too_large(size_t limit) {
    g_autofree char *size = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
    return vigil_error_new("the file is larger than the limit of %s", size);
}

static VigilError *read_all(FILE *file, size_t limit, GString *content) {
    struct stat about;
    if (fstat(fileno(file), &about) == 0 && (uint64_t)about.st_size > limit)
        return too_large(limit);
    /* A pipe has no size, so the limit is checked on the way too. */
    char piece[1 << 16];
    while (!feof(file) && !ferror(file)) {
        size_t count = fread(piece, 1, sizeof piece, file);
        if (content->len + count > limit)
            return too_large(limit);
        g_string_append_len(content, piece, (gssize)count);
    }
    return ferror(file) ? vigil_error_new("%s", g_strerror(errno)) : nullptr;
}

VigilError *vigil_text_load(const char *path, size_t limit, char **text, size_t *length) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return vigil_error_new("%s: %s", path, g_strerror(errno));
    g_autoptr(GString) content = g_string_new(nullptr);
    VigilError *error = read_all(file, limit, content);
    fclose(file);
    VIGIL_TRY(vigil_error_prefix(error, "%s", path));

    const char *bad;
    if (!g_utf8_validate_len(content->str, content->len, &bad)) {
        int line = 1;
        for (const char *at = content->str; at < bad; at++)
            line += *at == '\n' || (*at == '\r' && at[1] != '\n');
        return vigil_error_new("%s:%d: this is not UTF-8 text; save the file as UTF-8", path, line);
    }
    if (g_str_has_prefix(content->str, "\xEF\xBB\xBF"))
        g_string_erase(content, 0, 3);
    if (length)
        *length = content->len;
    *text = g_string_free(g_steal_pointer(&content), false);
    return nullptr;
}

VigilError *vigil_text_save(const char *path, const char *text) {
    g_autofree char *real = realpath(path, nullptr);
    const char *target = real ? real : path;
    struct stat old;
    bool existed = stat(target, &old) == 0;
    if (existed && access(target, W_OK) != 0)
        return vigil_error_new("%s: %s", path, g_strerror(errno));
    g_autoptr(GError) failure = nullptr;
    if (!g_file_set_contents_full(
            target, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
            existed ? (int)(old.st_mode & ACCESSPERMS) : DEFFILEMODE, &failure))
        return vigil_error_new("%s: %s", path, failure->message);
    /* The umask has narrowed the mode. Only root may give a file away, so that part may fail. */
    if (existed && chmod(target, old.st_mode & ACCESSPERMS) == 0)
        (void)!chown(target, old.st_uid, old.st_gid);
    return nullptr;
}

int vigil_text_order(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *vigil_text_printable(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *shown = g_string_new(nullptr);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '\n')
            g_string_append(shown, "\\n");
        else if (g_unichar_iscntrl(character))
            g_string_append_printf(shown, "\\x%02x", character);
        else
            g_string_append_unichar(shown, character);
    }
    return g_string_free(shown, false);
}

static bool is_number(const char *text) {
    char *end;
    g_ascii_strtod(text, &end);
    return end != text && !*end;
}

char *vigil_text_csv_cell(const char *text) {
    GString *cell = g_string_new(text);
    const char *first = cell->str + strspn(cell->str, " ");
    if (*first && strchr("=+-@\t\r", *first) && !is_number(first))
        g_string_prepend_c(cell, '\'');
    /* Spreadsheets in many countries split on semicolons, which could start a formula midway. */
    if (strpbrk(cell->str, ",;\"\t\r\n")) {
        g_string_replace(cell, "\"", "\"\"", 0);
        g_string_append_c(g_string_prepend_c(cell, '"'), '"');
    }
    return g_string_free(cell, false);
}
