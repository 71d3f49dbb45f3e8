#include "recent.h"

typedef struct {
    GList link;
    VigilTime time;
} Note;

struct Recent {
    GHashTable *notes; /* by key, which is also the data of the note's link */
    GQueue order;
    unsigned capacity;
};

Recent *recent_new(unsigned capacity) {
    Recent *recent = g_new0(Recent, 1);
    recent->notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    recent->capacity = capacity;
    return recent;
}

void recent_free(Recent *recent) {
    if (recent)
        g_hash_table_unref(recent->notes);
    g_free(recent);
}

void recent_note(Recent *recent, const char *key, VigilTime time) {
    Note *note = g_hash_table_lookup(recent->notes, key);
    if (note) {
        g_queue_unlink(&recent->order, &note->link);
    } else {
        note = g_new0(Note, 1);
        note->link.data = g_strdup(key);
        g_hash_table_insert(recent->notes, note->link.data, note);
    }
    note->time = time;
    g_queue_push_tail_link(&recent->order, &note->link);
    if (recent->order.length > recent->capacity)
        g_hash_table_remove(recent->notes, g_queue_pop_head_link(&recent->order)->data);
}

const VigilTime *recent_find(const Recent *recent, const char *key) {
    const Note *note = g_hash_table_lookup(recent->notes, key);
    return note ? &note->time : nullptr;
}
