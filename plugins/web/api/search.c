/* Stored visits and alerts: a page at a time, or all as CSV. */
#include <vigil/text.h>

#include "store.h"

enum {
    PAGE = 50,
    MAX_PAGE = 1000,
    MAX_PARAMETERS = 12,
    MAX_CHOICES = 1000,
    CHOICE_SAMPLE = 2000, /* the newest rows, whose directions and lists are offered */
    BUSY_LIST_ALERTS = 5000,
    PIECE_BYTES = 1 << 16,
};

/* Names in its SQL come from this file. What the client sent is only ever a parameter. */
typedef struct {
    const char *table;
    GHashTable *columns;
    bool can_join_alerts;
    GString *where;
    VigilValue parameters[MAX_PARAMETERS];
    int count;
    VigilPlateSearch plate;
} Search;

static void clear_search(Search *search) {
    g_clear_pointer(&search->columns, g_hash_table_unref);
    if (search->where)
        g_string_free(search->where, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, clear_search)

static bool has(const Search *search, const char *column) {
    return g_hash_table_contains(search->columns, column);
}

/* Each ? of `condition` stands for the next of the values. */
static void require(Search *search, const char *condition, const VigilValue *values) {
    g_string_append_printf(search->where, " AND %s", condition);
    for (const char *at = condition; (at = strchr(at, '?')); at++)
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): it can't count the ?s of a literal
        search->parameters[search->count++] = *values++;
}

static void require_equal(Search *search, const char *column, const char *text) {
    VigilValue value = text_value(text);
    g_autofree char *condition = g_strdup_printf("\"%s\" = ?", column);
    if (text)
        require(search, has(search, column) ? condition : "0", &value);
}

static VigilError *require_plate(Search *search, const Request *request) {
    const char *part = request_parameter(request, "plate");
    const char *whole = request_parameter(request, "exact");
    if (!part && !whole)
        return nullptr;
    g_autofree char *pattern = whole                ? g_strdup(whole)
                               : strpbrk(part, "*") ? g_strdup(part)
                                                    : g_strconcat("*", part, "*", nullptr);
    VIGIL_TRY(vigil_archive_plate_search(search->table, pattern, whole != nullptr, &search->plate));
    g_string_append_printf(search->where, " AND %s",
                           has(search, "plate") ? search->plate.condition : "0");
    return nullptr;
}

static VigilError *require_time(Search *search, const Request *request, const char *name,
                                const char *condition) {
    const char *text = request_parameter(request, name);
    VigilValue time = {VIGIL_TYPE_TIME};
    if (!text)
        return nullptr;
    VIGIL_TRY(vigil_error_prefix(vigil_time_parse(text, nullptr, &time.time), "%s", name));
    require(search, condition, &time);
    return nullptr;
}

/* A page ends at a time and a row, so the next is found by the index however deep it is. */
static VigilError *require_cursor(Search *search, const char *cursor) {
    if (!cursor)
        return nullptr;
    g_auto(GStrv) parts = g_strsplit(cursor, "_", 2);
    VigilValue values[] = {{VIGIL_TYPE_TIME}, {VIGIL_TYPE_TIME}, {VIGIL_TYPE_INT}};
    if (!parts[1])
        return vigil_error_new("after: give the `next` of the page before");
    for (int i = 0; i < 3; i++)
        VIGIL_TRY(vigil_error_prefix(vigil_value_parse(parts[i / 2], values[i].type, &values[i]),
                                     "after"));
    require(search, "time <= ? AND (time < ? OR _rowid_ < ?)", values);
    return nullptr;
}

/* The visits of a quiet list are looked up and sorted. A busy one, such as a list of residents,
 * has too many for that, and fills a page sooner if the newest visits are tried in turn. */
static VigilError *require_list(Search *search, Request *request) {
    const char *list = request_parameter(request, "list");
    if (!list || !search->can_join_alerts) {
        require_equal(search, "list", list);
        return nullptr;
    }
    const VigilValue values[] = {text_value(list), {VIGIL_TYPE_INT, .integer = BUSY_LIST_ALERTS}};
    json_auto_t *beyond = nullptr;
    VIGIL_TRY(store_select(request, "SELECT 1 FROM alerts WHERE list = ? LIMIT 1 OFFSET ?", values,
                           2, &beyond));
    require(search,
            json_array_size(beyond)
                ? "EXISTS (SELECT 1 FROM alerts WHERE visit = visits.id AND list = ?)"
                : "id IN (SELECT visit FROM alerts WHERE list = ?)",
            values);
    return nullptr;
}

static VigilError *begin_search(Request *request, const char *table, Search *search) {
    *search = (Search){table, .where = g_string_new("1")};
    VIGIL_TRY(store_columns(request, table, &search->columns));
    if (strcmp(table, "visits") == 0) {
        g_autoptr(GHashTable) of_alerts = nullptr;
        VIGIL_TRY(store_columns(request, "alerts", &of_alerts));
        search->can_join_alerts = has(search, "id") && g_hash_table_contains(of_alerts, "visit") &&
                                  g_hash_table_contains(of_alerts, "list");
    }
    VIGIL_TRY(require_plate(search, request));
    static const char *const plain[] = {"id", "camera", "direction", "zone"};
    for (size_t i = 0; i < G_N_ELEMENTS(plain); i++)
        require_equal(search, plain[i], request_parameter(request, plain[i]));
    VIGIL_TRY(require_list(search, request));
    if (request_parameter(request, "open") && has(search, "acknowledged"))
        require(search, "acknowledged IS NULL", nullptr);
    VIGIL_TRY(require_time(search, request, "from", "time >= ?"));
    VIGIL_TRY(require_time(search, request, "until", "time < ?"));
    return require_cursor(search, request_parameter(request, "after"));
}

#define NEWEST_FIRST "ORDER BY time DESC, _rowid_ DESC"
#define LISTS_COLUMN                                                                               \
    ", (SELECT group_concat(DISTINCT list) FROM alerts WHERE visit = visits.id) AS lists"

/* The inner query picks the page, so that only its rows are read in full. One more says whether
 * another page follows. */
static VigilError *select_page(Request *request, const Search *search, int limit, json_t **rows) {
    bool by_plate = *search->plate.match && has(search, "plate");
    g_autofree char *sql = g_strdup_printf(
        "SELECT *, time || '_' || _rowid_ AS cursor, %s AS found%s FROM %s WHERE _rowid_ IN "
        "(SELECT _rowid_ FROM %s WHERE %s " NEWEST_FIRST " LIMIT %d) " NEWEST_FIRST,
        by_plate ? search->plate.match : "NULL", search->can_join_alerts ? LISTS_COLUMN : "",
        search->table, search->table, search->where->str, limit + 1);
    return store_select(request, sql, search->parameters, search->count, rows);
}

static VigilError *reply_page(Request *request, const char *table) {
    int limit = PAGE;
    g_auto(Search) search = {};
    VIGIL_TRY(request_number(request, "limit", 1, MAX_PAGE, &limit));
    VIGIL_TRY(begin_search(request, table, &search));
    json_t *rows = nullptr;
    if (has(&search, "time"))
        VIGIL_TRY(select_page(request, &search, limit, &rows));
    bool more = json_array_remove(rows, limit) == 0;
    json_t *page =
        json_pack("{sosO?}", table, rows ? rows : json_array(), "next",
                  more ? json_object_get(json_array_get(rows, limit - 1), "cursor") : nullptr);
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_object_del(json_array_get(rows, i), "cursor");
    return reply_json(request, page);
}

VigilError *get_visits(Request *request) {
    return reply_page(request, "visits");
}

VigilError *get_alerts(Request *request) {
    return reply_page(request, "alerts");
}

typedef struct {
    VigilRows *rows;
    bool begun, ended;
} Sheet;

static VigilError *next_lines(void *data, GString *piece) {
    Sheet *sheet = data;
    int count;
    const VigilColumn *columns = vigil_rows_columns(sheet->rows, &count);
    /* Without the byte-order mark, Excel would not read it as UTF-8. */
    for (int i = 0; !sheet->begun && i < count; i++)
        g_string_append_printf(piece, "%s%s%s", i ? "" : "\xEF\xBB\xBF", columns[i].name,
                               i + 1 < count ? "," : "\r\n");
    sheet->begun = true;
    while (!sheet->ended && piece->len < PIECE_BYTES) {
        const VigilValue *row;
        VIGIL_TRY(vigil_rows_next(sheet->rows, &row));
        sheet->ended = !row;
        for (int i = 0; row && i < count; i++) {
            g_autofree char *text = vigil_value_format(&row[i]);
            g_autofree char *cell = vigil_text_csv_cell(text);
            g_string_append(g_string_append(piece, cell), i + 1 < count ? "," : "\r\n");
        }
    }
    return nullptr;
}

static void free_sheet(void *data) {
    vigil_rows_free(((Sheet *)data)->rows);
    g_free(data);
}

static VigilError *reply_csv(Request *request, const char *table) {
    static const char *const wanted[] = {
        "camera", "plate", "original_plate", "confidence",   "direction",  "zone",      "list",
        "entry",  "match", "note",           "acknowledged", "first_seen", "last_seen", "id"};
    g_auto(Search) search = {};
    VIGIL_TRY(begin_search(request, table, &search));
    if (!has(&search, "time"))
        return NOT_FOUND(request, "the archive has no %s", table);
    g_autoptr(GString) sql = g_string_new("SELECT time");
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++) {
        if (has(&search, wanted[i]))
            g_string_append_printf(sql, ", \"%s\"", wanted[i]);
    }
    g_string_append_printf(sql, "%s FROM %s WHERE %s " NEWEST_FIRST,
                           search.can_join_alerts ? LISTS_COLUMN : "", table, search.where->str);
    Sheet sheet = {};
    VIGIL_TRY(store_query(request, sql->str, search.parameters, search.count, true, &sheet.rows));
    g_autofree char *disposition = g_strdup_printf("attachment; filename=\"%s.csv\"", table);
    reply_header(request, "Content-Disposition", disposition);
    return reply_stream(request, "text/csv; charset=utf-8",
                        (Producer){next_lines, free_sheet, g_memdup2(&sheet, sizeof sheet)});
}

VigilError *get_visits_csv(Request *request) {
    return reply_csv(request, "visits");
}

VigilError *get_alerts_csv(Request *request) {
    return reply_csv(request, "alerts");
}

/* Cameras are found by hopping along their index; the rest have none, and so are sampled. */
static VigilError *add_choices(Request *request, const char *table, const char *column,
                               json_t *choices) {
    json_t *values = json_array();
    json_object_set_new(choices, column, values);
    g_autoptr(GHashTable) columns = nullptr;
    VIGIL_TRY(store_columns(request, table, &columns));
    if (!g_hash_table_contains(columns, column))
        return nullptr;
    g_autofree char *sql =
        strcmp(column, "camera") == 0
            ? g_strdup_printf("WITH RECURSIVE seen(value) AS (SELECT min(camera) FROM visits UNION "
                              "ALL SELECT (SELECT min(camera) FROM visits WHERE camera > value) "
                              "FROM seen WHERE value NOT NULL LIMIT %d) "
                              "SELECT value FROM seen WHERE value NOT NULL",
                              MAX_CHOICES)
            : g_strdup_printf("SELECT DISTINCT value FROM (SELECT \"%s\" AS value FROM %s ORDER BY "
                              "_rowid_ DESC LIMIT %d) WHERE value NOT NULL ORDER BY 1",
                              column, table, CHOICE_SAMPLE);
    json_auto_t *rows = nullptr;
    VIGIL_TRY(store_select(request, sql, nullptr, 0, &rows));
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_array_append(values, json_object_get(json_array_get(rows, i), "value"));
    return nullptr;
}

VigilError *get_choices(Request *request) {
    json_auto_t *choices = json_object();
    VIGIL_TRY(add_choices(request, "visits", "camera", choices));
    VIGIL_TRY(add_choices(request, "visits", "direction", choices));
    VIGIL_TRY(add_choices(request, "alerts", "list", choices));
    g_autoptr(GHashTable) columns = nullptr;
    VIGIL_TRY(store_columns(request, "visits", &columns));
    json_object_set_new(choices, "corrections",
                        json_boolean(g_hash_table_contains(columns, "original_plate")));
    return reply_json(request, json_incref(choices));
}
