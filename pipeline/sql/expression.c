#include <vigil/expression.h>

#include "sql/internal.h"

enum {
    MAX_SQL_BYTES = 4 << 20,
    STEPS_PER_CHECK = 100000,
    MAX_CHECKS = 100, /* so that a query that never ends fails one tuple, and hangs no worker */
    MAX_EXPLAINED_CHARACTERS = 80,
};

struct VigilExpression {
    sqlite3 *db;
    TupleView view;
    VigilType type;
    sqlite3_stmt *value, *condition;
    bool *reads; /* by field */
    bool uses_chance;
    int checks;
    VigilValue result;
    char *result_text;
};

static thread_local bool clock_was_read;

static int refuse_clock(sqlite3_vfs *vfs, sqlite3_int64 *now) {
    clock_was_read = true;
    return SQLITE_ERROR;
}

/* SQLite's dates reach the wall clock only through the VFS, however 'now' is spelt or computed. */
static const char *clockless_vfs() {
    static sqlite3_vfs vfs;
    static gsize registered;
    if (g_once_init_enter(&registered)) {
        vfs = *sqlite3_vfs_find(nullptr);
        vfs.zName = "vigil-clockless";
        vfs.xCurrentTimeInt64 = refuse_clock;
        sqlite3_vfs_register(&vfs, 0);
        g_once_init_leave(&registered, 1);
    }
    return vfs.zName;
}

static VigilError *check_clock() {
    if (!clock_was_read)
        return nullptr;
    clock_was_read = false;
    return vigil_error_new("'now' would give another result on replay: use the field `time`");
}

static int authorize(void *data, int action, const char *table, const char *name,
                     const char *database, const char *view) {
    VigilExpression *self = data;
    if (action == SQLITE_READ && strcmp(table, "tuple") == 0) {
        VigilField field = vigil_schema_find(self->view.schema, name);
        if (field != VIGIL_FIELD_NONE)
            self->reads[field] = true;
    }
    static const char *const unrepeatable[] = {"random", "randomblob", nullptr};
    if (action == SQLITE_FUNCTION && g_strv_contains(unrepeatable, name)) {
        self->uses_chance = true;
        return SQLITE_DENY;
    }
    return SQLITE_OK;
}

static int is_overlong(void *data) {
    VigilExpression *self = data;
    if (++self->checks <= MAX_CHECKS)
        return 0;
    sql_fault(self->view.session,
              vigil_error_new("the expression takes more than %d steps for one tuple",
                              MAX_CHECKS * STEPS_PER_CHECK));
    return 1;
}

static VigilError *missing_field(const VigilSchema *schema, const char *name) {
    VigilField field;
    VigilError *error = vigil_schema_require(schema, name, VIGIL_TYPE_ANY, &field);
    VigilError *hinted = vigil_error_new("%s (text goes in single quotes)",
                                         error ? vigil_error_message(error) : name);
    vigil_error_free(error);
    return hinted;
}

/* Takes `error`, and returns it in the words of someone who wrote an expression, not a query. */
static VigilError *reword(const VigilExpression *self, VigilError *error) {
    if (!error)
        return nullptr;
    static const char no_column[] = "no such column: ";
    const char *message = vigil_error_message(error);
    VigilError *better = nullptr;
    if (self->uses_chance)
        better = vigil_error_new("random() would give another result on replay: use `sample`");
    else if (g_str_has_prefix(message, no_column))
        better = missing_field(self->view.schema, message + strlen(no_column));
    else if (g_str_has_prefix(message, "misuse of "))
        better = vigil_error_new("%s: an expression sees one tuple at a time", message);
    else if (g_str_has_prefix(message, "near \")\"") || g_str_has_prefix(message, "incomplete"))
        better = vigil_error_new("the expression is incomplete, or its brackets don't pair up");
    else if (g_str_has_prefix(message, "unrecognized token: \"'"))
        better = vigil_error_new("a ' is not closed");
    else if (g_str_has_prefix(message, "near \"&\"") ||
             g_str_has_prefix(message, "unrecognized token: \"!"))
        better = vigil_error_new("%s; SQL writes and, or, not", message);
    if (!better)
        return error;
    vigil_error_free(error);
    return better;
}

/* Only a WHERE clause stops at the first false term and refuses aggregates, and only a column gives
 * a value, so both are prepared. The line break ends any comment. */
static VigilError *prepare(VigilExpression *self, const char *sql) {
    if (strlen(sql) > MAX_SQL_BYTES)
        return vigil_error_new("the expression is longer than %d MiB", MAX_SQL_BYTES >> 20);
    g_autofree char *condition = g_strdup_printf("SELECT 1 FROM tuple WHERE (%s\n)", sql);
    g_autofree char *value = g_strdup_printf("SELECT (%s\n) FROM tuple", sql);
    VIGIL_TRY(reword(self, sql_prepare(self->view.session, condition, &self->condition)));
    VIGIL_TRY(reword(self, sql_prepare(self->view.session, value, &self->value)));
    if (sqlite3_bind_parameter_count(self->value))
        return vigil_error_new("an expression has no parameters: write ${name} for a setting");
    return nullptr;
}

static VigilError *check_sample(const VigilExpression *self) {
    sqlite3_value *sample = sqlite3_column_value(self->value, 0);
    if (self->type == VIGIL_TYPE_BOOL && sqlite3_value_type(sample) == SQLITE_TEXT)
        return vigil_error_new("the expression gives text, not true or false: compare it with "
                               "something, or write `is not null`");
    VigilValue unused;
    return vigil_error_prefix(sql_value_read(self->view.session, sample, self->type, &unused),
                              "the result");
}

/* SQLite checks no types, so this runs once on samples. Its own errors are passed over, since they
 * may be the samples' fault. */
static VigilError *try_types(VigilExpression *self) {
    SqlSession *session = self->view.session;
    session->trial = true;
    if (sqlite3_step(self->value) == SQLITE_ROW)
        sql_fault(session, check_sample(self));
    sqlite3_reset(self->value);
    session->trial = false;
    sql_fault(session, check_clock());
    return g_steal_pointer(&session->fault);
}

static VigilError *compile(VigilExpression *self, VigilFunctions *functions, const char *sql) {
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(":memory:", &self->db, flags, clockless_vfs()) != SQLITE_OK)
        return vigil_error_new("%s", sqlite3_errmsg(self->db));
    self->view.session = sql_session_new(self->db, functions, nullptr, nullptr);
    sql_install_tuple_table(&self->view);
    sqlite3_set_authorizer(self->db, authorize, self);
    sqlite3_progress_handler(self->db, STEPS_PER_CHECK, is_overlong, self);
    VIGIL_TRY(prepare(self, sql));
    return try_types(self);
}

VigilError *vigil_expression_new(VigilFunctions *functions, const VigilSchema *schema,
                                 const char *sql, VigilType type, VigilExpression **expression) {
    VigilExpression *self = g_new0(VigilExpression, 1);
    self->view.schema = schema;
    self->type = type;
    self->reads = g_new0(bool, vigil_schema_count(schema));
    VigilError *error = compile(self, functions, sql);
    if (error)
        g_clear_pointer(&self, vigil_expression_free);
    *expression = self;
    return error;
}

static void clear_result(VigilExpression *self) {
    sql_value_clear(&self->result);
    g_clear_pointer(&self->result_text, g_free);
}

void vigil_expression_free(VigilExpression *expression) {
    if (!expression)
        return;
    clear_result(expression);
    sqlite3_finalize(expression->value);
    sqlite3_finalize(expression->condition);
    sql_session_free(expression->view.session);
    sqlite3_close(expression->db);
    g_free(expression->reads);
    g_free(expression);
}

static VigilError *begin(VigilExpression *self, sqlite3_stmt *statement, const VigilTuple *tuple,
                         bool *has_row) {
    clear_result(self);
    self->view.tuple = tuple;
    self->checks = 0;
    VigilError *error = sql_step(self->view.session, statement, has_row);
    VigilError *clock_error = check_clock();
    if (!clock_error)
        return error;
    vigil_error_free(error);
    return clock_error;
}

/* An idle expression must not keep a frame alive. */
static void end(VigilExpression *self, sqlite3_stmt *statement) {
    sqlite3_reset(statement);
    sql_release_blobs(self->view.session);
}

static VigilError *keep_result(VigilExpression *self) {
    VIGIL_TRY(sql_value_read(self->view.session, sqlite3_column_value(self->value, 0), self->type,
                             &self->result));
    if (self->result.type == VIGIL_TYPE_TEXT)
        self->result.text = self->result_text = g_utf8_make_valid(self->result.text, -1);
    return nullptr;
}

VigilError *vigil_expression_evaluate(VigilExpression *expression, const VigilTuple *tuple,
                                      VigilValue *value) {
    bool has_row;
    VigilError *error = begin(expression, expression->value, tuple, &has_row);
    if (!error && has_row)
        error = keep_result(expression);
    end(expression, expression->value);
    *value = expression->result;
    return error;
}

VigilError *vigil_expression_holds(VigilExpression *expression, const VigilTuple *tuple,
                                   bool *holds) {
    VigilError *error = begin(expression, expression->condition, tuple, holds);
    end(expression, expression->condition);
    return error;
}

void vigil_expression_forget(VigilExpression *expression) {
    clear_result(expression);
}

static void append_value(GString *text, const VigilValue *value) {
    g_autofree char *shown = vigil_value_format(value);
    if (value->type == VIGIL_TYPE_NULL) {
        g_string_append(text, "null");
    } else if (value->type == VIGIL_TYPE_TEXT) {
        g_autofree char *valid = g_utf8_make_valid(shown, -1);
        bool is_long = g_utf8_strlen(valid, -1) > MAX_EXPLAINED_CHARACTERS;
        if (is_long)
            *g_utf8_offset_to_pointer(valid, MAX_EXPLAINED_CHARACTERS) = '\0';
        g_string_append_printf(text, "'%s%s'", valid, is_long ? "..." : "");
    } else {
        g_string_append(text, shown);
    }
}

char *vigil_expression_explain(const VigilExpression *expression, const VigilTuple *tuple) {
    const VigilSchema *schema = expression->view.schema;
    GString *text = g_string_new(nullptr);
    for (VigilField field = 0; field < vigil_schema_count(schema); field++) {
        if (!expression->reads[field])
            continue;
        g_string_append_printf(text, "%s%s = ", text->len ? ", " : "",
                               vigil_schema_name(schema, field));
        append_value(text, vigil_tuple_value(tuple, field));
    }
    return g_string_free(text, FALSE);
}
