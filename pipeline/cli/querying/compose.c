#include "compose.h"
#include "typed.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *alias, *table;
    GArray *columns;
} Side;

typedef struct {
    Side sides[2];
    bool joined;
    GString *where;
} Draft;

static void clear_draft(Draft *draft) {
    for (size_t i = 0; i < G_N_ELEMENTS(draft->sides); i++)
        g_clear_pointer(&draft->sides[i].columns, g_array_unref);
    g_string_free(draft->where, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, clear_draft)

/* Interned. */
static VIGIL_PRINTF(1, 2) const char *text(const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *formatted = g_strdup_vprintf(format, values);
    va_end(values);
    return g_intern_string(formatted);
}

static void require(Draft *draft, const char *condition) {
    g_string_append_printf(draft->where, "\n%s %s", draft->where->len ? "  AND" : "WHERE",
                           condition);
}

static const char *cell(const Side *side, const char *column) {
    return text("%s.%s", side->alias, sql_name(column));
}

static const VigilColumn *find(const Side *side, const char *name, VigilType type) {
    return vigil_column_find((VigilColumn *)side->columns->data, (int)side->columns->len, name,
                             type);
}

/* With no name, the first box. */
static VigilError *need_column(const Side *side, const char *name, const VigilColumn **column) {
    *column = find(side, name, name ? VIGIL_TYPE_ANY : VIGIL_TYPE_BOX);
    if (*column)
        return nullptr;
    return name ? vigil_error_new("table '%s' has no column '%s'", side->table, name)
                : vigil_error_new("table '%s' has no box column", side->table);
}

/* A rectangle whose edges are SQL. */
typedef struct {
    const char *min_x, *max_x, *min_y, *max_y;
} Area;

/* The tree rounds outwards, so it finds a little too much: callers add the exact test. */
static void require_in_tree(Draft *draft, const Side *side, const char *columns, Area area) {
    require(draft, text("%s._rowid_ IN (SELECT id FROM %s WHERE max_x >= %s AND min_x <= %s AND "
                        "max_y >= %s AND min_y <= %s)",
                        side->alias, sql_name(text("%s(%s)", side->table, columns)), area.min_x,
                        area.max_x, area.min_y, area.max_y));
}

static void require_box(Draft *draft, const Side *side, const char *column, const char *box,
                        bool use_tree) {
    Area area = {text("%s->>0", box), text("(%s->>0) + (%s->>2)", box, box), text("%s->>1", box),
                 text("(%s->>1) + (%s->>3)", box, box)};
    if (use_tree)
        require_in_tree(draft, side, column, area);
    require(draft, text("box_intersects(%s, %s)", cell(side, column), box));
}

static bool means_place(const Side *side, const char *name) {
    return name && strcmp(name, "place") == 0 && !find(side, name, VIGIL_TYPE_ANY);
}

/* A picture's own position, or else its camera's. */
static VigilError *find_place(const Side *side, const char **x, const char **y) {
    const char *prefix = find(side, "latitude", VIGIL_TYPE_DOUBLE) ? "" : "camera_";
    *x = text("%slongitude", prefix);
    *y = text("%slatitude", prefix);
    if (find(side, *x, VIGIL_TYPE_DOUBLE) && find(side, *y, VIGIL_TYPE_DOUBLE))
        return nullptr;
    return vigil_error_new("table '%s' has no latitude and longitude", side->table);
}

static VigilError *require_place(Draft *draft, const Side *side, Area area, bool use_tree) {
    const char *x, *y;
    VIGIL_TRY(find_place(side, &x, &y));
    if (use_tree)
        require_in_tree(draft, side, text("%s,%s", x, y), area);
    require(draft, text("%s BETWEEN %s AND %s AND %s BETWEEN %s AND %s", cell(side, x), area.min_x,
                        area.max_x, cell(side, y), area.min_y, area.max_y));
    return nullptr;
}

static VigilError *within_place(Draft *draft, const Side *side, const char *corners) {
    g_auto(GStrv) parts = g_strsplit(corners, ",", -1);
    VigilValue at[4];
    if (g_strv_length(parts) != G_N_ELEMENTS(at))
        return vigil_error_new("write two opposite corners, as place=LAT,LON,LAT,LON");
    for (size_t i = 0; i < G_N_ELEMENTS(at); i++)
        VIGIL_TRY(vigil_value_parse(parts[i], VIGIL_TYPE_DOUBLE, &at[i]));
    Area area = {
        sql_number(MIN(at[1].number, at[3].number)), sql_number(MAX(at[1].number, at[3].number)),
        sql_number(MIN(at[0].number, at[2].number)), sql_number(MAX(at[0].number, at[2].number))};
    return require_place(draft, side, area, true);
}

/* Without a type, what looks like a number is one. */
static VigilError *literal(const char *typed, VigilType type, const char **sql) {
    VigilValue value;
    bool guessed = type == VIGIL_TYPE_ANY || type == VIGIL_TYPE_BLOB;
    VigilError *error = vigil_value_parse(typed, guessed ? VIGIL_TYPE_DOUBLE : type, &value);
    if (error && !guessed)
        return error;
    *sql = error ? sql_text(typed) : sql_value(&value);
    vigil_error_free(error);
    return nullptr;
}

static VigilError *within_range(Draft *draft, const Side *side, const VigilColumn *column,
                                const char *range) {
    g_auto(GStrv) ends = g_strsplit(range, "..", 2);
    if (g_strv_length(ends) != 2)
        return vigil_error_new("write a range as %s=LOW..HIGH; either end may be left out",
                               column->name);
    for (int high = 0; high < 2; high++) {
        if (!*g_strstrip(ends[high]))
            continue;
        VigilValue time = {VIGIL_TYPE_TIME};
        const char *end = nullptr;
        VIGIL_TRY(column->type == VIGIL_TYPE_TIME ? parse_moment(ends[high], high, &time.time)
                                                  : literal(ends[high], column->type, &end));
        require(draft, text("%s %s %s", cell(side, column->name),
                            high ? "<=" : ">=", end ? end : sql_value(&time)));
    }
    return nullptr;
}

static VigilError *add_within(Draft *draft, const char *option) {
    bool second = draft->joined && g_str_has_prefix(option, "b.");
    if (second || g_str_has_prefix(option, "a."))
        option += strlen("a.");
    const Side *side = &draft->sides[second];
    const char *equals = strchr(option, '=');
    const char *name = equals ? text("%.*s", (int)(equals - option), option) : nullptr;
    const char *range = equals ? equals + 1 : option, *box;
    if (means_place(side, name))
        return within_place(draft, side, range);
    const VigilColumn *column;
    VIGIL_TRY(need_column(side, name, &column));
    if (column->type != VIGIL_TYPE_BOX)
        return within_range(draft, side, column, range);
    VIGIL_TRY(literal(range, VIGIL_TYPE_BOX, &box));
    require_box(draft, side, column->name, box, true);
    return nullptr;
}

static VigilError *join_places(Draft *draft, const char *distance, bool use_tree) {
    const char *x, *y, *degrees;
    VIGIL_TRY(find_place(&draft->sides[0], &x, &y));
    VIGIL_TRY(literal(distance ? distance : "0", VIGIL_TYPE_DOUBLE, &degrees));
    x = cell(&draft->sides[0], x);
    y = cell(&draft->sides[0], y);
    Area area = {text("%s - %s", x, degrees), text("%s + %s", x, degrees),
                 text("%s - %s", y, degrees), text("%s + %s", y, degrees)};
    return require_place(draft, &draft->sides[1], area, use_tree);
}

/* The index is asked for whole seconds, spelt as times are stored. */
static VigilError *join_times(Draft *draft, const char *a, const char *b, const char *distance) {
    static const char shifted[] =
        "strftime('%%Y-%%m-%%dT%%H:%%M:%%S.000000Z', %s, '%+.0f seconds')";
    double seconds;
    VIGIL_TRY(vigil_duration_parse(distance, &seconds));
    double margin = ceil(seconds) + 1;
    require(draft,
            text("%s BETWEEN %s AND %s", b, text(shifted, a, -margin), text(shifted, a, margin)));
    require(draft, text("round(abs(julianday(%s) - julianday(%s)) * 86400, 3) <= %s", a, b,
                        sql_number(seconds)));
    return nullptr;
}

/* `option` is COLUMN[:OTHER][=DISTANCE], or nullptr for the first boxes. */
static VigilError *add_join(Draft *draft, const char *option, bool use_tree) {
    g_auto(GStrv) parts = g_strsplit(option ? option : "", "=", 2);
    g_auto(GStrv) names = g_strsplit(parts[0] ? parts[0] : "", ":", 2);
    const char *distance = parts[0] ? parts[1] : nullptr, *number;
    if (means_place(&draft->sides[0], names[0]))
        return join_places(draft, distance, use_tree);
    const VigilColumn *first, *second;
    VIGIL_TRY(need_column(&draft->sides[0], names[0], &first));
    VIGIL_TRY(need_column(&draft->sides[1], names[0] && names[1] ? names[1] : names[0], &second));
    const char *a = cell(&draft->sides[0], first->name), *b = cell(&draft->sides[1], second->name);
    if (first->type == VIGIL_TYPE_TIME && distance)
        return join_times(draft, a, b, distance);
    if (distance && first->type != VIGIL_TYPE_INT && first->type != VIGIL_TYPE_DOUBLE)
        return vigil_error_new("only times, numbers and places can be given a distance");
    if (second->type == VIGIL_TYPE_BOX) {
        require_box(draft, &draft->sides[1], second->name, a, use_tree);
    } else if (distance) {
        VIGIL_TRY(literal(distance, VIGIL_TYPE_DOUBLE, &number));
        require(draft, text("%s BETWEEN %s - %s AND %s + %s", b, a, number, a, number));
    } else {
        require(draft, text("%s = %s", b, a));
    }
    return nullptr;
}

static VigilError *add_joins(Draft *draft, char *const *options) {
    if (g_ascii_strcasecmp(draft->sides[0].table, draft->sides[1].table) == 0)
        require(draft, "a._rowid_ != b._rowid_");
    if (!options)
        return add_join(draft, nullptr, true);
    /* A fixed camera's boxes pile up over the months, so a span of time narrows far better. */
    bool by_time = false;
    for (char *const *option = options; *option; option++)
        by_time |= g_str_has_prefix(*option, "time=");
    for (char *const *option = options; *option; option++)
        VIGIL_TRY(vigil_error_prefix(add_join(draft, *option, !by_time), "--on %s", *option));
    return nullptr;
}

static const VigilFunction *find_function(const VigilPlugin *const *plugins, const char *name) {
    for (; *plugins; plugins++)
        for (const VigilFunction *const *at = (*plugins)->functions; at && *at; at++)
            if (g_ascii_strcasecmp((*at)->name, name) == 0)
                return *at;
    return nullptr;
}

/* The column that is named as the argument is, or else the first picture, box or time. */
static VigilError *column_for(const Side *side, const VigilArgument *argument, GString *call) {
    VigilType type = argument->type;
    const VigilColumn *column = find(side, argument->name, VIGIL_TYPE_ANY);
    if (!column && (type == VIGIL_TYPE_BLOB || type == VIGIL_TYPE_BOX || type == VIGIL_TYPE_TIME))
        column = find(side, nullptr, type);
    if (!column)
        return vigil_error_new("no column of '%s' is plainly its argument '%s'; name the columns, "
                               "as in --filter 'NAME(%s.COLUMN)'",
                               side->table, argument->name, side->alias);
    g_string_append(call, cell(side, column->name));
    return nullptr;
}

/* In a join, the first half of the arguments come from one table and the rest from the other. */
static VigilError *choose_columns(const Draft *draft, const VigilFunction *function, int count,
                                  GString *call) {
    while (count > 0 && function->arguments[count - 1].optional)
        count--;
    for (int i = 0; i < count; i++) {
        const Side *side = &draft->sides[draft->joined && i >= (count + 1) / 2];
        VIGIL_TRY(column_for(side, &function->arguments[i], g_string_append(call, i ? ", " : "")));
    }
    return nullptr;
}

static VigilError *add_filter(Draft *draft, const Asker *asker, const ShortForm *form) {
    const char *open = strchr(form->filter, '('), *close = strrchr(form->filter, ')');
    const char *name = text("%.*s", (int)strcspn(form->filter, "( "), form->filter);
    g_autofree const VigilPlugin **plugins = nullptr;
    VIGIL_TRY(vigil_registry_plugins(asker->registry, &plugins));
    const VigilFunction *function = find_function(plugins, name);
    if (!function)
        return vigil_error_new("no function '%s'; `vigil inspect` lists them", name);
    int count = 0;
    while (count < VIGIL_MAX_ARGUMENTS && function->arguments[count].name)
        count++;
    g_autoptr(GString) call = g_string_new(nullptr);
    if (open && close > open)
        g_string_append_len(call, open + 1, close - open - 1);
    else
        VIGIL_TRY(choose_columns(draft, function, count - (form->value != nullptr), call));
    if (form->value) {
        const char *value;
        VigilType type = count ? function->arguments[count - 1].type : VIGIL_TYPE_ANY;
        VIGIL_TRY(vigil_error_prefix(literal(form->value, type, &value), "--value"));
        g_string_append(g_string_append(call, call->len ? ", " : ""), value);
    }
    require(draft, text("%s(%s)", name, call->str));
    return nullptr;
}

VigilError *compose_query(const Asker *asker, const char *table, const ShortForm *form,
                          char **sql) {
    if ((form->on && !form->join) || (form->value && !form->filter))
        return vigil_error_new("--on goes with --join, and --value with --filter");
    g_auto(Draft) draft = {{{"a", table}, {"b", form->join}}, form->join, g_string_new(nullptr)};
    for (int i = 0; i <= draft.joined; i++)
        VIGIL_TRY(asker_describe(asker, draft.sides[i].table, &draft.sides[i].columns));
    for (char **option = form->within; option && *option; option++)
        VIGIL_TRY(vigil_error_prefix(add_within(&draft, *option), "--within %s", *option));
    if (draft.joined)
        VIGIL_TRY(add_joins(&draft, form->on));
    if (form->where)
        require(&draft, text("(%s)", form->where));
    /* Last, since it may read blobs, and SQLite tests conditions in this order. */
    if (form->filter)
        VIGIL_TRY(vigil_error_prefix(add_filter(&draft, asker, form), "--filter"));
    *sql = g_strdup_printf(
        "SELECT %s FROM %s a%s%s", form->select ? form->select : "*", sql_name(table),
        draft.joined ? text(" CROSS JOIN %s b", sql_name(form->join)) : "", draft.where->str);
    return nullptr;
}

bool short_form_is_used(const ShortForm *form) {
    return form->within || form->on || form->join || form->filter || form->value || form->where ||
           form->select;
}

void short_form_clear(ShortForm *form) {
    g_strfreev(form->within);
    g_strfreev(form->on);
    char *texts[] = {form->join, form->filter, form->value, form->where, form->select};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}
