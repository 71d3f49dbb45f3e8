#include "archive/guard.h"
#include "archive/tables.h"

#include <string.h>

#define RESERVED "names that begin with vigil_ or hold a ( are the archive's own"

static const char *check_name(const char *name) {
    return name_is_reserved(name) ? RESERVED : nullptr;
}

static const char *check_pragma(const char *name) {
    static const char *const describing[] = {"table_info", "table_xinfo", "table_list",
                                             "index_list", "index_info",  nullptr};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_strv_contains(describing, lower) ? nullptr
                                              : "only a PRAGMA that describes tables may run";
}

static const char *check_write(const Guard *guard, const char *table, const char *trigger) {
    /* An R*Tree prepares writes to its own parts, which SQLite itself keeps from others. */
    bool of_tree = strstr(table, ")_") != nullptr;
    return trigger || of_tree || guard->drops_table ? nullptr : check_name(table);
}

static const char *check_change(Guard *guard, const char *table) {
    guard->changes_schema = true;
    guard->changed_table = g_intern_string(table);
    return check_name(table);
}

static const char *check(Guard *guard, int action, const char *first, const char *second,
                         const char *trigger) {
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
    case SQLITE_ANALYZE:
    case SQLITE_REINDEX:
    case SQLITE_DROP_VIEW:
        return nullptr;
    case SQLITE_DROP_TRIGGER:
        return guard->drops_table ? nullptr : RESERVED;
    case SQLITE_FUNCTION:
        return trigger && name_is_reserved(trigger) ? nullptr : check_name(second);
    case SQLITE_PRAGMA:
        return check_pragma(first);
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
    case SQLITE_DELETE:
        return check_write(guard, first, trigger);
    case SQLITE_CREATE_TABLE:
        guard->changes_schema = true;
        return check_name(first);
    case SQLITE_CREATE_INDEX:
        return check_name(first) ? RESERVED : check_name(second);
    case SQLITE_CREATE_VIEW:
    case SQLITE_DROP_INDEX:
        return check_name(first);
    case SQLITE_ALTER_TABLE:
        return check_change(guard, second);
    case SQLITE_DROP_TABLE:
        guard->drops_table = true;
        return check_change(guard, first);
    case SQLITE_ATTACH:
    case SQLITE_DETACH:
        return "a query can open no other file";
    case SQLITE_TRANSACTION:
    case SQLITE_SAVEPOINT:
        return "the statements already run as one transaction";
    default:
        return "an archive has no triggers, virtual tables or temporary tables of its users";
    }
}

static int authorise(void *data, int action, const char *first, const char *second,
                     const char *database, const char *trigger) {
    Guard *guard = data;
    /* The pragma_*() tables prepare their statements as they run. */
    if (!guard->active &&
        (action != SQLITE_PRAGMA || !sqlite3_db_readonly(guard->index->db, nullptr)))
        return SQLITE_OK;
    if (action == SQLITE_TRANSACTION && strcmp(first, "ROLLBACK") != 0)
        return SQLITE_IGNORE;
    const char *refusal = check(guard, action, first, second, trigger);
    if (refusal)
        guard->refusal = refusal;
    return refusal ? SQLITE_DENY : SQLITE_OK;
}

void guard_install(Guard *guard, const Index *index) {
    *guard = (Guard){index};
    sqlite3_set_authorizer(index->db, authorise, guard);
}

VigilError *guard_prepare(Guard *guard, const char *sql, sqlite3_stmt **statement) {
    *guard = (Guard){guard->index, .active = true};
    VigilError *error = sql_prepare(guard->index->session, sql, statement);
    guard->active = false;
    if (!error || !guard->refusal)
        return index_explain(guard->index, error);
    vigil_error_free(error);
    return vigil_error_new("%s", guard->refusal);
}
