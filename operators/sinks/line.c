#include "line.h"

#include <vigil/text.h>

#define RED "1;31"
#define YELLOW "33"
#define GREEN "32"
#define BOLD "1"
#define FAINT "2"

static VigilField find(const VigilSchema *schema, const char *name, VigilType type) {
    VigilField field = vigil_schema_find(schema, name);
    bool fits = field != VIGIL_FIELD_NONE && vigil_schema_type(schema, field) == type;
    return fits ? field : VIGIL_FIELD_NONE;
}

LineStyle line_style(const VigilSchema *schema, bool colour) {
#define FIND(name, TYPE) .name = find(schema, #name, VIGIL_TYPE_##TYPE)
    return (LineStyle){
        FIND(event, TEXT),      FIND(plate, TEXT),  FIND(confidence, DOUBLE),
        FIND(position, DOUBLE), FIND(list, TEXT),   FIND(entry, TEXT),
        FIND(match, TEXT),      FIND(note, TEXT),   FIND(first_seen, TIME),
        FIND(last_seen, TIME),  FIND(frames, INT),  FIND(zone, TEXT),
        FIND(direction, TEXT),  FIND(detail, TEXT), .colour = colour,
    };
#undef FIND
}

/* Appends nothing for an empty text. `format` has one %s. */
static void append_text(GString *line, const char *format, const char *text) {
    if (!text || !*text)
        return;
    g_autofree char *shown = vigil_text_printable(text);
    g_string_append_printf(line, format, shown);
}

static void append_styled(GString *line, const LineStyle *style, const char *colour,
                          const char *format, const char *text) {
    if (style->colour)
        g_string_append_printf(line, "\033[%sm", colour);
    append_text(line, format, text);
    if (style->colour)
        g_string_append(line, "\033[0m");
}

void line_append_fields(GString *line, const VigilTuple *tuple, const Columns *columns,
                        VigilField first) {
    const char *gap = "";
    for (int i = 0; i < columns->count; i++) {
        VigilField field = columns->fields[i];
        if (field < first || !vigil_tuple_has(tuple, field))
            continue;
        const VigilValue *value = vigil_tuple_value(tuple, field);
        g_string_append_printf(line, "%s%s=", gap,
                               vigil_schema_name(vigil_tuple_schema(tuple), field));
        gap = " ";
        bool unclear =
            value->type == VIGIL_TYPE_NULL ||
            (value->type == VIGIL_TYPE_TEXT && (!*value->text || strpbrk(value->text, " \"=")));
        g_autofree char *shown = unclear ? vigil_value_json(value) : vigil_value_format(value);
        append_text(line, "%s", shown);
    }
}

/* Owned. A video with no date starts in 1970, and is better told by its position. */
static char *format_when(const LineStyle *style, const VigilTuple *tuple) {
    VigilTime time = vigil_tuple_time(tuple, VIGIL_FIELD_TIME);
    if (time >= 0 && time < 30 * G_TIME_SPAN_DAY && !vigil_tuple_is_null(tuple, style->position)) {
        int tenths = (int)(time / (VIGIL_SECOND / 10));
        return g_strdup_printf("%d:%02d:%02d.%d", tenths / 36000, tenths / 600 % 60,
                               tenths / 10 % 60, tenths % 10);
    }
    const char *name = vigil_tuple_text(tuple, VIGIL_FIELD_TIME_ZONE);
    g_autoptr(GTimeZone) zone = name ? g_time_zone_new_identifier(name) : g_time_zone_new_local();
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(time / VIGIL_SECOND);
    g_autoptr(GDateTime) local = utc && zone ? g_date_time_to_timezone(utc, zone) : nullptr;
    return local ? g_date_time_format(local, "%F %T %Z")
                 : vigil_value_format(vigil_tuple_value(tuple, VIGIL_FIELD_TIME));
}

static void append_plate(GString *line, const LineStyle *style, const VigilTuple *tuple) {
    const char *plate = vigil_tuple_text(tuple, style->plate);
    append_styled(line, style, BOLD, "%-9s", plate ? plate : "unread");
    if (!vigil_tuple_is_null(tuple, style->confidence))
        g_string_append_printf(line, " %3.0f%%",
                               100 * vigil_tuple_double(tuple, style->confidence));
}

static void append_place(GString *line, const LineStyle *style, const VigilTuple *tuple) {
    const char *direction = vigil_tuple_text(tuple, style->direction);
    append_text(line, ", zone %s", vigil_tuple_text(tuple, style->zone));
    if (g_strcmp0(direction, "unknown") != 0)
        append_text(line, ", going %s", direction);
}

static void append_alert(GString *line, const LineStyle *style, const VigilTuple *tuple) {
    const char *match = vigil_tuple_text(tuple, style->match);
    const char *entry = vigil_tuple_text(tuple, style->entry);
    append_styled(line, style, RED, "%-7s", "ALERT");
    append_plate(line, style, tuple);
    append_text(line, g_strcmp0(match, "unlisted") == 0 ? "  not on %s" : "  on %s",
                vigil_tuple_text(tuple, style->list));
    if (g_strcmp0(entry, vigil_tuple_text(tuple, style->plate)) != 0)
        append_text(line, " as %s", entry);
    if (g_strcmp0(match, "exact") != 0)
        append_text(line, " (%s)", match);
    append_place(line, style, tuple);
    append_text(line, ": %s", vigil_tuple_text(tuple, style->note));
}

static void append_visit(GString *line, const LineStyle *style, const VigilTuple *tuple) {
    append_text(line, "%-6s ", vigil_tuple_text(tuple, style->event));
    append_plate(line, style, tuple);
    long frames = (long)vigil_tuple_int(tuple, style->frames);
    double seconds = (double)(vigil_tuple_time(tuple, style->last_seen) -
                              vigil_tuple_time(tuple, style->first_seen)) /
                     VIGIL_SECOND;
    g_string_append_printf(line, "  %ld frame%s", frames, frames == 1 ? "" : "s");
    if (seconds >= 120)
        g_string_append_printf(line, " in %.0f min", seconds / 60);
    else if (seconds > 0)
        g_string_append_printf(line, " in %.1f s", seconds);
    append_place(line, style, tuple);
}

static bool is_one_of(const char *event, const char *a, const char *b, const char *c) {
    return event && g_strv_contains((const char *[]){a, b, c, nullptr}, event);
}

void line_append_event(GString *line, const LineStyle *style, const VigilTuple *tuple,
                       const Columns *columns) {
    g_autofree char *when = format_when(style, tuple);
    append_styled(line, style, FAINT, "%s  ", when);
    append_text(line, "%s  ", vigil_tuple_text(tuple, VIGIL_FIELD_CAMERA));
    const char *event = vigil_tuple_text(tuple, style->event);
    if (g_strcmp0(event, "alert") == 0 && vigil_tuple_has(tuple, style->match)) {
        append_alert(line, style, tuple);
    } else if (is_one_of(event, "visit", "sighting", "correction") &&
               vigil_tuple_has(tuple, style->frames)) {
        append_visit(line, style, tuple);
    } else if (is_one_of(event, "up", "down", "frozen") && vigil_tuple_has(tuple, style->detail)) {
        append_styled(line, style, strcmp(event, "up") == 0 ? GREEN : YELLOW, "camera is %s",
                      event);
        append_text(line, ": %s", vigil_tuple_text(tuple, style->detail));
    } else {
        line_append_fields(line, tuple, columns, VIGIL_BASE_FIELDS);
    }
}
