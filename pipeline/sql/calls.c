/* Calls from SQL to typed functions. */
#include "sql/functions.h"
#include "sql/internal.h"

typedef struct {
    SqlSession *session;
    const VigilFunction *function;
} Binding;

struct VigilResult {
    SqlSession *session;
    sqlite3_context *context;
    VigilType type;
};

void vigil_result_set(VigilResult *result, VigilValue value) {
    result->type = value.type;
    sql_return(result->session, result->context, &value);
}

void vigil_result_set_bytes(VigilResult *result, const void *bytes, size_t length) {
    result->type = VIGIL_TYPE_TEXT;
    if (length == 0 || g_utf8_validate_len(bytes, length, nullptr))
        sqlite3_result_text64(result->context, length ? bytes : "", length, SQLITE_TRANSIENT,
                              SQLITE_UTF8);
    else
        sqlite3_result_blob64(result->context, bytes, length, SQLITE_TRANSIENT);
}

static int count_arguments(const VigilFunction *function) {
    int count = 0;
    while (count < VIGIL_MAX_ARGUMENTS && function->arguments[count].type != VIGIL_TYPE_NULL)
        count++;
    return count;
}

static int count_required(const VigilFunction *function) {
    int count = count_arguments(function);
    while (count > 0 && function->arguments[count - 1].optional)
        count--;
    return count;
}

char *sql_signature(const char *name, const VigilFunction *function) {
    GString *text = g_string_new(name);
    g_string_append_c(text, '(');
    int count = count_arguments(function), required = count_required(function);
    for (int i = 0; i < count; i++) {
        const VigilArgument *argument = &function->arguments[i];
        g_string_append_printf(text, "%s%s%s %s", i == required ? " [" : "", i ? ", " : "",
                               argument->name, vigil_type_name(argument->type));
    }
    g_string_append(text, required < count ? "])" : ")");
    return g_string_free(text, FALSE);
}

static VigilError *invoke(const Binding *binding, sqlite3_context *context, int count,
                          sqlite3_value **given, VigilValue *arguments) {
    const VigilFunction *function = binding->function;
    bool missing = false;
    for (int i = 0; i < count; i++) {
        const VigilArgument *argument = &function->arguments[i];
        VIGIL_TRY(vigil_error_prefix(
            sql_value_read(binding->session, given[i], argument->type, &arguments[i]), "%s",
            argument->name));
        missing |= arguments[i].type == VIGIL_TYPE_NULL && !argument->optional;
    }
    if (binding->session->trial)
        sql_return_sample(binding->session, context, function->result);
    if (missing || binding->session->trial)
        return nullptr;
    VigilResult result = {binding->session, context, VIGIL_TYPE_NULL};
    VIGIL_TRY(function->call(arguments, &result));
    if (result.type && result.type != function->result && function->result != VIGIL_TYPE_ANY)
        return vigil_error_new("it gave %s, but declares %s", vigil_type_name(result.type),
                               vigil_type_name(function->result));
    return nullptr;
}

static void call(sqlite3_context *context, int count, sqlite3_value **given) {
    const Binding *binding = sqlite3_user_data(context);
    VigilValue arguments[VIGIL_MAX_ARGUMENTS] = {};
    VigilError *error = vigil_error_prefix(invoke(binding, context, count, given, arguments),
                                           "%s()", binding->function->name);
    for (int i = 0; i < count; i++)
        sql_value_clear(&arguments[i]);
    if (error && binding->session->trial)
        sql_fault(binding->session, error);
    else if (error)
        sql_return_error(context, error);
}

/* Once for each number of arguments, so that a wrong number fails when the SQL is prepared. */
static void install(SqlSession *session, const char *name, const VigilFunction *function) {
    const Binding binding = {session, function};
    for (int count = count_required(function); count <= count_arguments(function); count++)
        sqlite3_create_function_v2(
            session->db, name, count, SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY,
            g_memdup2(&binding, sizeof binding), call, nullptr, nullptr, g_free);
}

bool sql_install_functions(SqlSession *session) {
    if (!session->functions)
        return false;
    guint before = g_hash_table_size(session->installed);
    g_auto(GStrv) names = functions_names(session->functions);
    for (char **name = names; *name; name++) {
        if (g_hash_table_add(session->installed, g_strdup(*name)))
            install(session, *name, functions_find(session->functions, *name));
    }
    return g_hash_table_size(session->installed) > before;
}
