#include "backlog.h"

#include <string.h>
#include <vigil/log.h>

constexpr int NAME_CHARACTERS = 40;
constexpr int HASH_DIGITS = 16;

static void free_event(void *data) {
    content_unref(((Event *)data)->content);
    g_free(data);
}

guint backlog_count(const Backlog *backlog) {
    return backlog->waiting.length + backlog->aside.length;
}

void backlog_adopt(Backlog *backlog) {
    Store *left;
    while (!backlog->waiting.length && !backlog->aside.length &&
           (left = store_claim(backlog->folder, backlog->prefix, &backlog->waiting))) {
        if (!backlog->waiting.length) {
            store_close(left, true);
            continue;
        }
        store_close(backlog->store, true);
        backlog->store = left;
        g_array_set_size(backlog->removed, 0);
        for (const GList *link = backlog->waiting.head; link; link = link->next) {
            const Event *event = link->data;
            backlog->size += event->size;
            backlog->last_number = MAX(backlog->last_number, event->number);
        }
        vigil_log(VIGIL_LOG_INFO, "%s: delivering %u left from an earlier run", backlog->name,
                  backlog->waiting.length);
    }
}

void backlog_open(Backlog *backlog, const char *name, const char *folder, const char *destination) {
    g_autofree char *identity = g_strjoin("\n", name, destination, nullptr);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    g_autofree char *label = g_strndup(name, NAME_CHARACTERS);
    g_strcanon(label, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    *backlog = (Backlog){
        .unsaved = g_ptr_array_new(),
        .name = name,
        .folder = folder ? g_strdup(folder)
                         : g_build_filename(g_get_user_state_dir(), "vigil", "outbox", nullptr),
        .prefix = g_strdup_printf("%s-%.*s-", label, HASH_DIGITS, hash),
        .removed = g_array_new(false, false, sizeof(int64_t)),
    };
    backlog_adopt(backlog);
    backlog_save(backlog); /* so that a folder that can't be written shows before the first car */
}

void backlog_close(Backlog *backlog) {
    store_close(backlog->store, backlog_count(backlog) == backlog->unsaved->len);
    g_queue_clear_full(&backlog->waiting, free_event);
    g_queue_clear_full(&backlog->aside, free_event);
    g_ptr_array_unref(backlog->unsaved);
    g_array_unref(backlog->removed);
    g_free(backlog->folder);
    g_free(backlog->prefix);
}

Event *backlog_add(Backlog *backlog, Content *content) {
    Event *event = g_new0(Event, 1);
    event->number = ++backlog->last_number;
    event->content = content;
    event->size = (int64_t)strlen(content->json) +
                  (content->picture ? (int64_t)g_bytes_get_size(content->picture) : 0);
    backlog->size += event->size;
    g_queue_push_tail(&backlog->waiting, event);
    g_ptr_array_add(backlog->unsaved, event);
    return event;
}

void backlog_remove(Backlog *backlog, Event *event) {
    g_queue_remove(event->due ? &backlog->aside : &backlog->waiting, event);
    if (event->content)
        g_ptr_array_remove(backlog->unsaved, event);
    else
        g_array_append_val(backlog->removed, event->number);
    backlog->size -= event->size;
    free_event(event);
}

static VigilError *write_changes(Backlog *backlog) {
    if (!backlog->store)
        VIGIL_TRY(store_create(backlog->folder, backlog->prefix, &backlog->store));
    VIGIL_TRY(store_commit(backlog->store, backlog->unsaved, backlog->removed));
    for (guint i = 0; i < backlog->unsaved->len; i++)
        g_clear_pointer(&((Event *)backlog->unsaved->pdata[i])->content, content_unref);
    g_ptr_array_set_size(backlog->unsaved, 0);
    g_array_set_size(backlog->removed, 0);
    return nullptr;
}

void backlog_save(Backlog *backlog) {
    if (backlog->store && !backlog->unsaved->len && !backlog->removed->len)
        return;
    VigilError *error = write_changes(backlog);
    if (error && !backlog->disk_failing)
        vigil_log(VIGIL_LOG_WARNING,
                  "%s: %s; events wait in memory until the outbox can be written", backlog->name,
                  vigil_error_message(error));
    else if (!error && backlog->disk_failing)
        vigil_log(VIGIL_LOG_INFO, "%s: the outbox is on disk again", backlog->name);
    backlog->disk_failing = error;
    vigil_error_free(error);
}

VigilError *backlog_read(Backlog *backlog, const Event *event, Content **content) {
    if (!event->content)
        return store_read(backlog->store, event->number, content);
    *content = content_ref(event->content);
    return nullptr;
}
