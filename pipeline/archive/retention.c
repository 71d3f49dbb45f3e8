/* Pruning and compacting in the background, by one thread for all the rules of an archive. */
#include "archive/archive.h"

#include <vigil/log.h>
#include <vigil/upkeep.h>

/* A share of the limit, so that packs are not rewritten for every row. */
constexpr double SIZE_AFTER_PRUNING = 0.9;
constexpr int CHECKS_IN_A_LIFETIME = 20;

enum { ROUND_SECONDS = 1, RETRY_SECONDS = 60, LONGEST_AGE_CHECK_SECONDS = 3600 };

struct VigilRetention {
    VigilArchive *archive;
    char *table;
    double keep_for;
    int64_t max_size;
    int64_t next_age_check; /* on the monotonic clock */
};

struct Janitor {
    VigilArchive *archive;
    GMutex mutex; /* over the rest, and held through each round */
    GCond stopped;
    GPtrArray *rules; /* the thread ends when there are none */
    GThread *thread;
};

static GMutex janitors_mutex;

static VigilError *prune_by_age(VigilRetention *rule, VigilTally *deleted) {
    int64_t now = g_get_monotonic_time();
    if (!rule->keep_for || now < rule->next_age_check)
        return nullptr;
    double interval = MIN(rule->keep_for / CHECKS_IN_A_LIFETIME, LONGEST_AGE_CHECK_SECONDS);
    rule->next_age_check = now + (int64_t)(interval * G_USEC_PER_SEC);
    VigilTime before = (VigilTime)MAX((double)g_get_real_time() - rule->keep_for * VIGIL_SECOND,
                                      (double)VIGIL_TIME_START);
    const char *tables[] = {rule->table, nullptr};
    return vigil_archive_prune(rule->archive, &(VigilPruning){tables, &before, .by_arrival = true},
                               deleted);
}

static VigilError *measure(VigilArchive *archive, int64_t *size) {
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&archive->mutex);
    *size = index_number(archive->index, "SELECT sum(length) FROM vigil_packs", "") +
            archive_index_size(archive->index);
    return index_error(archive->index);
}

static VigilError *prune_by_size(const Janitor *janitor, VigilTally *deleted, bool *too_large) {
    g_autoptr(GPtrArray) tables = g_ptr_array_new_null_terminated(0, nullptr, true);
    int64_t limit = INT64_MAX, size;
    for (guint i = 0; i < janitor->rules->len; i++) {
        VigilRetention *rule = janitor->rules->pdata[i];
        if (rule->max_size) {
            g_ptr_array_add(tables, rule->table);
            limit = MIN(limit, rule->max_size);
        }
    }
    VIGIL_TRY(measure(janitor->archive, &size));
    *too_large = size > limit;
    if (!*too_large)
        return nullptr;
    VigilPruning pruning = {(const char *const *)tables->pdata, .by_arrival = true,
                            .max_size = MAX(1, (int64_t)((double)limit * SIZE_AFTER_PRUNING))};
    return vigil_archive_prune(janitor->archive, &pruning, deleted);
}

static VigilError *apply_rules(const Janitor *janitor) {
    VigilTally deleted = {}, freed = {};
    bool too_large = false;
    for (guint i = 0; i < janitor->rules->len; i++)
        VIGIL_TRY(prune_by_age(janitor->rules->pdata[i], &deleted));
    VIGIL_TRY(prune_by_size(janitor, &deleted, &too_large));
    VIGIL_TRY(deleted.rows || too_large
                  ? vigil_archive_compact(janitor->archive, &freed)
                  : archive_remove_replaced(janitor->archive, &freed.waiting));
    if (deleted.problems)
        return vigil_error_new("%s: max_size is too small for the index and the other tables alone",
                               janitor->archive->folder);
    return nullptr;
}

static void *run_janitor(void *data) {
    Janitor *janitor = data;
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&janitor->mutex);
    for (int seconds = ROUND_SECONDS; janitor->rules->len;) {
        int64_t until = g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND;
        if (g_cond_wait_until(&janitor->stopped, &janitor->mutex, until))
            continue;
        VigilError *error = apply_rules(janitor);
        seconds = error ? RETRY_SECONDS : ROUND_SECONDS;
        if (error)
            vigil_log(VIGIL_LOG_WARNING, "retention: %s", vigil_error_message(error));
        vigil_error_free(error);
    }
    return nullptr;
}

VigilRetention *vigil_retention_start(VigilArchive *archive, const char *table, double keep_for,
                                      int64_t max_size) {
    g_return_val_if_fail(archive->index, nullptr);
    VigilRetention *rule = g_new(VigilRetention, 1);
    *rule = (VigilRetention){archive, g_strdup(table), keep_for, max_size};
    [[maybe_unused]] g_autoptr(GMutexLocker) janitors = g_mutex_locker_new(&janitors_mutex);
    if (!archive->janitor) {
        archive->janitor = g_new(Janitor, 1);
        *archive->janitor = (Janitor){archive, .rules = g_ptr_array_new()};
        g_mutex_init(&archive->janitor->mutex);
        g_cond_init(&archive->janitor->stopped);
    }
    Janitor *janitor = archive->janitor;
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&janitor->mutex);
    g_ptr_array_add(janitor->rules, rule);
    if (!janitor->thread)
        janitor->thread = g_thread_new("retention", run_janitor, janitor);
    return rule;
}

static void free_janitor(Janitor *janitor) {
    g_cond_signal(&janitor->stopped);
    g_thread_join(janitor->thread);
    g_ptr_array_unref(janitor->rules);
    g_cond_clear(&janitor->stopped);
    g_mutex_clear(&janitor->mutex);
    g_free(janitor);
}

VigilError *vigil_retention_stop(VigilRetention *retention) {
    if (!retention)
        return nullptr;
    [[maybe_unused]] g_autoptr(GMutexLocker) janitors = g_mutex_locker_new(&janitors_mutex);
    Janitor *janitor = retention->archive->janitor;
    g_mutex_lock(&janitor->mutex);
    retention->next_age_check = 0;
    VigilError *error = apply_rules(janitor);
    g_ptr_array_remove(janitor->rules, retention);
    g_mutex_unlock(&janitor->mutex);
    if (!janitor->rules->len)
        g_clear_pointer(&retention->archive->janitor, free_janitor);
    g_free(retention->table);
    g_free(retention);
    return error;
}
