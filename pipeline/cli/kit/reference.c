#include "kit/reference.h"

#include <math.h>
#include <string.h>

/* A maximum this large only guards against overflow. */
constexpr double UNREMARKABLE_LIMIT = 1e9;

static const char *or_empty(const char *text) {
    return text ? text : "";
}

static const char *kind_name(VigilOptionKind kind) {
    static const char *const names[] = {
        [VIGIL_KIND_BOOL] = "bool",     [VIGIL_KIND_INT] = "int",
        [VIGIL_KIND_DOUBLE] = "double", [VIGIL_KIND_DURATION] = "duration",
        [VIGIL_KIND_SIZE] = "size",     [VIGIL_KIND_CHOICE] = "choice",
        [VIGIL_KIND_TEXT] = "text",     [VIGIL_KIND_SECRET] = "secret",
        [VIGIL_KIND_PATH] = "path",     [VIGIL_KIND_LIST] = "list",
        [VIGIL_KIND_NODE] = "YAML",
    };
    return (size_t)kind < G_N_ELEMENTS(names) ? or_empty(names[kind]) : "";
}

/* As one would write it in a config: in the largest unit that leaves it whole. */
static char *quantity(VigilOptionKind kind, double number) {
    static const struct {
        VigilOptionKind kind;
        double size;
        const char *name;
    } units[] = {
        {VIGIL_KIND_DURATION, 86400, "d"}, {VIGIL_KIND_DURATION, 3600, "h"},
        {VIGIL_KIND_DURATION, 60, "min"},  {VIGIL_KIND_SIZE, 1e9, "GB"},
        {VIGIL_KIND_SIZE, 1 << 30, "GiB"}, {VIGIL_KIND_SIZE, 1e6, "MB"},
        {VIGIL_KIND_SIZE, 1 << 20, "MiB"}, {VIGIL_KIND_SIZE, 1e3, "kB"},
        {VIGIL_KIND_SIZE, 1 << 10, "KiB"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(units) && number != 0; i++)
        if (units[i].kind == kind && fmod(number, units[i].size) == 0)
            return g_strdup_printf("%.15g%s", number / units[i].size, units[i].name);
    if (kind == VIGIL_KIND_DURATION && number > 0 && number < 1)
        return g_strdup_printf("%.15gms", number * 1000);
    return g_strdup_printf("%.15g%s", number, kind == VIGIL_KIND_DURATION ? "s" : "");
}

static bool in_range(const VigilOption *option, double number) {
    return (option->min == 0 && option->max == 0) ||
           (number >= option->min && (option->max <= option->min || number <= option->max));
}

static char *default_of(const VigilOption *option) {
    if (option->required)
        return g_strdup("required");
    if (option->kind == VIGIL_KIND_BOOL)
        return g_strdup(option->number != 0 ? "true" : "false");
    if (option->kind == VIGIL_KIND_CHOICE)
        return g_strdup(option->choices[(int)option->number]);
    if (option->kind > VIGIL_KIND_CHOICE)
        return g_strdup(or_empty(option->text));
    /* A default that could not be given stands for "not set". */
    bool meant = isfinite(option->number) && in_range(option, option->number);
    return meant ? quantity(option->kind, option->number) : g_strdup("");
}

static char *help_of(const VigilOption *option) {
    const char *help = or_empty(option->help);
    g_autofree char *min = quantity(option->kind, option->min);
    g_autofree char *max = quantity(option->kind, option->max);
    if (option->kind == VIGIL_KIND_CHOICE) {
        g_autofree char *choices = g_strjoinv(", ", (char **)option->choices);
        return g_strdup_printf("%s (one of %s)", help, choices);
    }
    if (option->max > option->min && option->max < UNREMARKABLE_LIMIT)
        return g_strdup_printf("%s (%s to %s)", help, min, max);
    return option->min != 0 ? g_strdup_printf("%s (at least %s)", help, min) : g_strdup(help);
}

static void list_options(Page *page, const VigilOperator *op) {
    GPtrArray *table = table_new("Option", "Kind", "Default", "Meaning");
    for (const VigilOption *option = op->options; option && option->name; option++) {
        g_autofree char *initial = default_of(option), *help = help_of(option);
        table_add(table, option->name, kind_name(option->kind), initial, help);
    }
    page_table(page, table);
}

/* Those that are added to `output`, or with -1 those that are read. */
static void list_fields(Page *page, const VigilOperator *op, int output, const char *title) {
    GPtrArray *table = table_new(title, "Type", "Meaning");
    for (const VigilFieldSpec *field = op->fields; field && field->name; field++) {
        if ((field->added ? field->output : -1) != output)
            continue;
        g_autofree char *type =
            g_strconcat(vigil_type_name(field->type), field->optional ? ", optional" : "", nullptr);
        g_autofree char *help =
            field->option
                ? g_strdup_printf("%s (named by `%s`)", or_empty(field->help), field->option)
                : g_strdup(or_empty(field->help));
        table_add(table, field->name, type, help);
    }
    page_table(page, table);
}

static void list_outputs(Page *page, const VigilOperator *op) {
    if (!op->outputs || !op->outputs->name) {
        list_fields(page, op, 0, "Adds");
        return;
    }
    GPtrArray *table = table_new("Output", "Begins with", "Meaning");
    for (const VigilOutputSpec *output = op->outputs; output->name; output++)
        table_add(table, output->name,
                  output->own_schema || op->run ? "the base fields" : "the input's fields",
                  or_empty(output->help));
    page_table(page, table);
    for (int i = 0; op->outputs[i].name; i++) {
        g_autofree char *title = g_strconcat("Adds to ", op->outputs[i].name, nullptr);
        list_fields(page, op, i, title);
    }
}

static const char *concurrency_of(const VigilOperator *op) {
    if (op->run)
        return "A source";
    if (op->sink)
        return "A sink";
    if (op->concurrency == VIGIL_STATELESS)
        return "Stateless: one camera's frames run on all cores";
    return op->concurrency == VIGIL_PER_CAMERA ? "One instance for each camera"
                                               : "One instance for all cameras";
}

static char *origin_of(const VigilPlugin *plugin) {
    return strcmp(plugin->name, "built-in") == 0
               ? g_strdup("Built in")
               : g_strdup_printf("From the plugin `%s`", plugin->name);
}

void describe_operator(Page *page, const VigilPlugin *plugin, const VigilOperator *op) {
    g_autofree char *origin = origin_of(plugin);
    page_heading(page, 2, op->name);
    page_paragraph(page, "%s. %s. %s.", op->summary ? op->summary : "An operator",
                   concurrency_of(op), origin);
    list_options(page, op);
    list_fields(page, op, -1, "Reads");
    list_outputs(page, op);
}

static char *signature_of(const VigilFunction *function) {
    GString *text = g_string_new(nullptr);
    g_string_printf(text, "%s(", function->name);
    for (int i = 0; i < VIGIL_MAX_ARGUMENTS && function->arguments[i].name; i++) {
        const VigilArgument *argument = &function->arguments[i];
        g_string_append(text, i ? ", " : "");
        g_string_append_printf(text, argument->optional ? "[%s %s]" : "%s %s", argument->name,
                               vigil_type_name(argument->type));
    }
    g_string_append_printf(text, ") -> %s", vigil_type_name(function->result));
    return g_string_free(text, false);
}

void describe_function(Page *page, const VigilPlugin *plugin, const VigilFunction *function) {
    g_autofree char *signature = signature_of(function), *origin = origin_of(plugin);
    page_heading(page, 2, signature);
    page_paragraph(page, "%s. %s.", function->summary ? function->summary : "A function", origin);
}

typedef struct {
    const char *name, *summary;
    const VigilPlugin *plugin;
    const void *item;
} Entry;

static int by_name(gconstpointer a, gconstpointer b) {
    return strcmp(((const Entry *)a)->name, ((const Entry *)b)->name);
}

/* Sorted, so that a page does not depend on the order in which plugins load. */
static GArray *entries_of(const VigilPlugin *const *plugins, bool functions) {
    GArray *entries = g_array_new(true, false, sizeof(Entry));
    for (; *plugins; plugins++) {
        for (const VigilOperator *const *op = (*plugins)->operators; !functions && *op; op++)
            g_array_append_val(entries, ((Entry){(*op)->name, (*op)->summary, *plugins, *op}));
        for (const VigilFunction *const *f = (*plugins)->functions; functions && *f; f++)
            g_array_append_val(entries, ((Entry){(*f)->name, (*f)->summary, *plugins, *f}));
    }
    g_array_sort(entries, by_name);
    return entries;
}

static void list_summaries(Page *page, const GArray *entries, const char *title) {
    GPtrArray *table = table_new(title, "Does");
    for (const Entry *entry = (Entry *)entries->data; entry->name; entry++)
        table_add(table, entry->name, or_empty(entry->summary));
    page_table(page, table);
}

void write_overview(const VigilPlugin *const *plugins) {
    Page page = {};
    g_autoptr(GArray) operators = entries_of(plugins, false), functions = entries_of(plugins, true);
    list_summaries(&page, operators, "Operator");
    list_summaries(&page, functions, "Function");
    page_paragraph(&page, "`vigil inspect NAME` shows options, fields and arguments.");
}

void write_operators_page(const VigilPlugin *const *plugins) {
    Page page = {.markdown = true};
    g_autoptr(GArray) operators = entries_of(plugins, false);
    page_heading(&page, 1, "Operators");
    page_paragraph(&page, "`vigil inspect --markdown operators` writes this page from the "
                          "operators' own tables; `vigil inspect NAME` shows one entry.");
    page_paragraph(&page,
                   "Every tuple has the base fields `camera` and `time` and, where they are "
                   "configured, `time_zone`, `camera_latitude` and `camera_longitude`. Every stage "
                   "also has an output `errors`: each tuple that failed, with the field `error`. "
                   "[Configs](configs.md) shows how stages are joined.");
    list_summaries(&page, operators, "Operator");
    for (const Entry *entry = (Entry *)operators->data; entry->name; entry++)
        describe_operator(&page, entry->plugin, entry->item);
}

void write_functions_page(const VigilPlugin *const *plugins) {
    Page page = {.markdown = true};
    g_autoptr(GArray) functions = entries_of(plugins, true);
    page_heading(&page, 1, "Functions");
    page_paragraph(&page, "`vigil inspect --markdown functions` writes this page from the "
                          "functions' own tables; `vigil inspect NAME` shows one entry.");
    page_paragraph(&page, "These work beside SQLite's own, in [expressions](expressions.md) and in "
                          "archive queries. An argument in brackets may be left out; a null for "
                          "any other gives null.");
    GPtrArray *table = table_new("Function", "Plugin", "Does");
    for (const Entry *entry = (Entry *)functions->data; entry->name; entry++) {
        g_autofree char *signature = signature_of(entry->item);
        table_add(table, signature, entry->plugin->name, or_empty(entry->summary));
    }
    page_table(&page, table);
}
