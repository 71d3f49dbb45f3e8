/* Compares stored times with times as people type them. As plain text, '2027-01-02 03:04' would
 * come before every time of that day, and '2027-01-02T03:04:05Z' after every time of that second.
 */
#include "sql/internal.h"

enum {
    STORED_LENGTH = VIGIL_TIME_TEXT_SIZE - 1,
    MAX_REMEMBERED = 256,
};

static bool is_stored_time(const char *text, size_t length) {
    return length == STORED_LENGTH && text[10] == 'T' && text[19] == '.' &&
           text[STORED_LENGTH - 1] == 'Z';
}

/* Owned: `text` spelt as times are stored, or nullptr if it is no time. */
static char *respell(const char *text) {
    /* A year or a month stands for its first moment. */
    const char *rest = strlen(text) == 4 ? "-01-01" : strlen(text) == 7 ? "-01" : "";
    g_autofree char *whole = g_strconcat(text, rest, nullptr);
    VigilTime time;
    VigilError *error = vigil_time_parse(whole, nullptr, &time);
    char stored[VIGIL_TIME_TEXT_SIZE];
    char *result = error ? nullptr : g_strdup(vigil_time_format(time, stored));
    vigil_error_free(error);
    return result;
}

/* Owned: what `bytes` are compared as. `*is_time` is false if that is just the text. */
static char *sort_key(SqlSession *session, const char *bytes, size_t length, bool *is_time) {
    g_autofree char *text = g_strchomp(length ? g_strndup(bytes, length) : g_strdup(""));
    *is_time = true;
    if (is_stored_time(text, strlen(text)))
        return g_steal_pointer(&text);
    char *stored = g_hash_table_lookup(session->typed_times, text);
    if (!stored && (stored = respell(text))) {
        if (g_hash_table_size(session->typed_times) == MAX_REMEMBERED)
            g_hash_table_remove_all(session->typed_times);
        g_hash_table_insert(session->typed_times, g_strdup(text), stored);
    }
    *is_time = stored != nullptr;
    return stored ? g_strdup(stored) : g_steal_pointer(&text);
}

static int compare(void *data, int a_length, const void *a, int b_length, const void *b) {
    bool a_is_stored = is_stored_time(a, a_length), b_is_stored = is_stored_time(b, b_length);
    if (a_is_stored && b_is_stored)
        return memcmp(a, b, STORED_LENGTH);
    bool a_is_time, b_is_time;
    g_autofree char *a_key = sort_key(data, a, a_length, &a_is_time);
    g_autofree char *b_key = sort_key(data, b, b_length, &b_is_time);
    if ((a_is_stored && !b_is_time) || (b_is_stored && !a_is_time))
        sql_fault(data, vigil_error_new("a time is compared with '%.80s', which is not one: write "
                                        "it as '2027-01-02 03:04', or use time_between()",
                                        a_is_time ? b_key : a_key));
    return strcmp(a_key, b_key);
}

void sql_install_time_collation(SqlSession *session) {
    sqlite3_create_collation(session->db, "RTRIM", SQLITE_UTF8, session, compare);
}
