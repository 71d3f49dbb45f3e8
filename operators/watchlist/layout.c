#include "layout.h"

#include <string.h>

#include "cell.h"
#include "headings.h"
#include "sample.h"

/* `#` serves plain lists such as "AB12CDE  # Bob". */
static const char separators[] = ",;\t|#";
static const char *const separator_names[] = {"commas", "semicolons", "tabs", "bars", "# notes"};

constexpr int TITLE_ROWS = 30; /* the most that may stand above a header */

typedef struct {
    const Sample *sample;
    const char *wanted; /* the heading that the user gave for the plates, or nullptr */
    int header;         /* its row in the sample, or -1 */
    GStrv headings;
} Guess;

static void guess_clear(Guess *guess) {
    g_strfreev(guess->headings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Guess, guess_clear)

static int to_column_number(const char *name) {
    guint64 number = 0;
    g_ascii_string_to_unsigned(name, 10, 1, VIGIL_LIST_MAX_COLUMNS, &number, nullptr);
    return (int)number;
}

/* Owned. Hikvision's headings hold commas inside brackets, not always in quotes. */
static GStrv join_brackets(const SampleRow *row, char separator) {
    GStrv headings = g_new0(char *, row->count + 1);
    for (int i = 0, count = 0; i < row->count; i++) {
        GString *heading = g_string_new(row->cells[i]);
        bool open = strchr(heading->str, '(') && !strchr(heading->str, ')');
        int last = i;
        while (open && last < row->count && !strchr(row->cells[last], ')'))
            last++;
        while (last < row->count && i < last)
            g_string_append_printf(heading, "%c %s", separator, row->cells[++i]);
        headings[count++] = g_string_free(heading, false);
    }
    return headings;
}

/* Whether the cells under a heading are at least half as much like plates as the best column. */
static bool cells_agree(const Sample *sample, int header, int column) {
    ColumnFacts facts = sample_facts(sample, header + 1, column);
    ColumnFacts best = sample_facts(sample, header + 1, sample_best_column(sample, header + 1));
    return facts.filled ? facts.mean_likeness * 2 >= best.mean_likeness : !best.filled;
}

/* How surely a heading of the guessed header names a column of plates; 0 if it does not. */
static int plate_sureness(const Guess *guess, int column) {
    const char *heading = guess->headings[column];
    if (guess->wanted)
        return heading_equal(heading, guess->wanted) ? SURE_CERTAIN : 0;
    Meaning meaning = heading_meaning(heading);
    if (meaning.role != ROLE_PLATE)
        return 0;
    const SampleRow *row = &guess->sample->rows[guess->header];
    bool beyond_doubt = meaning.sureness == SURE_CERTAIN && row->filled > 1 && !row->has_plate;
    if (beyond_doubt)
        return SURE_CERTAIN;
    if (row->has_plate && meaning.sureness != SURE_CERTAIN)
        return 0;
    return !row->comment && cells_agree(guess->sample, guess->header, column) ? meaning.sureness
                                                                              : 0;
}

/* How good a header the guessed row is; 0 if it is none. A title has a single cell. */
static int rank_header(const Guess *guess, bool after_plates) {
    const SampleRow *row = &guess->sample->rows[guess->header];
    int sureness = 0;
    bool other_heading = false;
    const int columns = g_strv_length(guess->headings);
    for (int i = 0; i < columns; i++) {
        int of_column = plate_sureness(guess, i);
        sureness = MAX(sureness, of_column);
        other_heading |= heading_meaning(guess->headings[i]).role > ROLE_PLATE;
    }
    /* Sorting can move a header down among the rows, but so far down it must be unmistakable. */
    if (after_plates && (sureness < SURE_CERTAIN || row->has_plate))
        return 0;
    if (sureness)
        return row->filled > 1 ? 2 * SURE_CERTAIN + sureness : sureness;
    bool unnamed_plates = !guess->wanted && other_heading && row->filled > 1;
    return unnamed_plates && !row->has_plate && !row->comment ? 2 * SURE_CERTAIN : 0;
}

/* A first row of words, in a language that has no entry in the vocabulary, above real plates. */
static bool starts_with_words(const Sample *sample) {
    const SampleRow *row = &sample->rows[0];
    int column = sample_best_column(sample, 1);
    return sample->count > 1 && !row->comment && !row->has_plate && row->filled > 1 &&
           row->likeness[column] <= LIKE_WORD && column < row->count &&
           !strpbrk(row->cells[column], "0123456789") &&
           sample_facts(sample, 1, column).mean_likeness >= LIKE_PATTERN;
}

static void find_header(Guess *best, Layout *layout) {
    const Sample *sample = best->sample;
    int best_rank = 0;
    bool after_plates = false;
    for (int i = 0; i < MIN(sample->count, TITLE_ROWS); i++) {
        g_auto(GStrv) headings = join_brackets(&sample->rows[i], layout->dialect.separator);
        int rank = rank_header(&(Guess){sample, best->wanted, i, headings}, after_plates);
        if (rank > best_rank) {
            best_rank = rank;
            best->header = i;
        }
        after_plates |= sample->rows[i].has_plate && !sample->rows[i].comment;
        if (after_plates && best_rank > 2 * SURE_CERTAIN)
            break;
    }
    layout->header_guessed = !best_rank && !best->wanted && starts_with_words(sample);
    if (layout->header_guessed)
        best->header = 0;
    if (best->header < 0) {
        best->headings = g_new0(char *, 1);
        return;
    }
    best->headings = join_brackets(&sample->rows[best->header], layout->dialect.separator);
    layout->header_line = sample->rows[best->header].line;
    layout->header_width = (int)g_strv_length(best->headings);
}

static void name_columns(const Guess *guess, Layout *layout) {
    layout->width = MAX(layout->header_width, 1);
    for (int i = guess->header + 1; i < guess->sample->count; i++)
        if (!guess->sample->rows[i].comment)
            layout->width = MAX(layout->width, guess->sample->rows[i].count);
    layout->names = g_new0(char *, layout->width + 1);
    GStrv rest = guess->headings;
    for (int i = 0; i < layout->width; i++) {
        const char *heading = *rest ? *rest++ : "";
        bool unique = *heading && !g_strv_contains((const char *const *)layout->names, heading);
        layout->names[i] = unique ? g_strdup(heading)
                                  : g_strdup_printf("%s %d", *heading ? heading : "column", i + 1);
    }
}

/* Takes every column that is named as surely as the best, as in "Plate 1,Plate 2". */
static void choose_named_plates(const Guess *guess, Layout *layout) {
    int best = SURE_MAYBE;
    for (int i = 0; i < layout->header_width; i++) {
        int sureness = plate_sureness(guess, i);
        if (sureness > best) {
            best = sureness;
            layout->plate_count = 0;
        }
        if (sureness == best && layout->plate_count < MAX_PLATE_COLUMNS)
            layout->plates[layout->plate_count++] = i;
    }
}

static void choose_plates_by_content(const Guess *guess, Layout *layout) {
    int first = guess->header + 1, best = sample_best_column(guess->sample, first);
    layout->plates[layout->plate_count++] = best;
    for (int i = layout->width - 1; i >= 0; i--)
        if (i != best && sample_facts(guess->sample, first, i).mean_likeness > LIKE_PATTERN)
            layout->rival = i;
}

static int choose_by_heading(const Guess *guess, const Layout *layout, Role role) {
    int best = -1;
    Sureness best_sureness = 0;
    for (int i = 0; i < layout->header_width; i++) {
        Meaning meaning = heading_meaning(guess->headings[i]);
        if (meaning.role != role || meaning.sureness <= best_sureness || layout_is_plate(layout, i))
            continue;
        if (meaning.sureness > SURE_MAYBE ||
            sample_has_dates(guess->sample, guess->header + 1, i)) {
            best = i;
            best_sureness = meaning.sureness;
        }
    }
    return best;
}

/* Of the columns with no heading, the one with the most text. */
static int choose_note_by_content(const Guess *guess, const Layout *layout) {
    int best = -1, first = guess->header + 1;
    size_t most = 0;
    for (int i = layout->header_guessed ? 0 : layout->header_width; i < layout->width; i++) {
        size_t characters = sample_facts(guess->sample, first, i).characters;
        if (characters > most && !layout_is_plate(layout, i) &&
            !sample_has_dates(guess->sample, first, i)) {
            best = i;
            most = characters;
        }
    }
    return best;
}

static void choose_others(const Guess *guess, Layout *layout) {
    layout->note = choose_by_heading(guess, layout, ROLE_NOTE);
    layout->from = choose_by_heading(guess, layout, ROLE_FROM);
    layout->until = choose_by_heading(guess, layout, ROLE_UNTIL);
    if (layout->note < 0)
        layout->note = choose_note_by_content(guess, layout);
}

/* Fills in `layout` for one separator, and returns how well that fits; negative if not at all. */
static int try_separator(const char *text, const char *column, char separator, Layout *layout) {
    *layout = (Layout){.dialect.separator = separator, .rival = -1};
    g_autoptr(Sample) sample = sample_take(text, &layout->dialect);
    int number = column ? to_column_number(column) : 0;
    g_auto(Guess) guess = {sample, number ? nullptr : column, -1};
    find_header(&guess, layout);
    name_columns(&guess, layout);
    if (!number)
        choose_named_plates(&guess, layout);
    else if (number <= layout->width)
        layout->plates[layout->plate_count++] = number - 1;
    if (!layout->plate_count && column)
        return -1;
    if (!layout->plate_count)
        choose_plates_by_content(&guess, layout);
    choose_others(&guess, layout);

    bool named_columns = layout->header_width > 1 && !layout->header_guessed;
    return sample_facts(sample, guess.header + 1, layout->plates[0]).likeness +
           named_columns * (LIKE_PLATE + layout->header_width);
}

static VigilError *detect_delimited(const char *text, const char *column, Layout *layout) {
    /* Of separators that fit equally, the one that comes first in the text wins. */
    const char *first = strpbrk(text, ",;\t|");
    char likeliest = first ? *first : ',';
    int best_fit = try_separator(text, column, likeliest, layout);
    for (const char *separator = separators; *separator; separator++) {
        if (*separator == likeliest || !strchr(text, *separator))
            continue;
        Layout other;
        int fit = try_separator(text, column, *separator, &other);
        layout_clear(fit > best_fit ? layout : &other);
        if (fit > best_fit) {
            *layout = other;
            best_fit = fit;
        }
    }
    if (best_fit >= 0)
        return nullptr;
    return vigil_error_new("there is no column '%s'; the file begins '%.*s'", column,
                           (int)MIN(strcspn(text, "\r\n"), 100), text);
}

static VigilError *parse_span(const char *text, int *first, int *last) {
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    guint64 from = 0, to = 0;
    if (g_strv_length(ends) != 2 ||
        !g_ascii_string_to_unsigned(g_strstrip(ends[0]), 10, 1, G_MAXINT16, &from, nullptr) ||
        !g_ascii_string_to_unsigned(g_strstrip(ends[1]), 10, from, G_MAXINT16, &to, nullptr))
        return vigil_error_new("'%s' is not a range of characters such as 1-8: the first is 1, "
                               "and both ends count",
                               text);
    *first = (int)from;
    *last = (int)to;
    return nullptr;
}

static VigilError *describe_fixed(const char *text, const VigilListFormat *format, Layout *layout) {
    Dialect *dialect = &layout->dialect;
    layout->names = g_new0(char *, VIGIL_LIST_MAX_COLUMNS + 1);
    for (const char *const *pair = format->fixed; *pair; pair += 2) {
        int i = dialect->span_count;
        if (i == VIGIL_LIST_MAX_COLUMNS)
            return vigil_error_new("a list has at most %d columns", VIGIL_LIST_MAX_COLUMNS);
        VIGIL_TRY(parse_span(pair[1], &dialect->spans[i].first, &dialect->spans[i].last));
        layout->names[dialect->span_count++] = g_strdup(pair[0]);
    }
    layout->width = layout->header_width = dialect->span_count;
    layout->plates[layout->plate_count++] =
        layout_find(layout, format->column ? format->column : "plate");
    if (layout->plates[0] < 0)
        return vigil_error_new("no fixed-width column is named '%s'",
                               format->column ? format->column : "plate");

    g_autoptr(Sample) sample = sample_take(text, dialect);
    choose_others(&(Guess){sample, .header = -1, .headings = layout->names}, layout);
    const SampleRow *top = &sample->rows[0];
    if (layout->plates[0] < top->count &&
        heading_meaning(top->cells[layout->plates[0]]).role == ROLE_PLATE)
        layout->header_line = top->line;
    return nullptr;
}

VigilError *layout_detect(const char *text, const VigilListFormat *format, Layout *layout) {
    *layout = (Layout){.rival = -1};
    return format->fixed ? describe_fixed(text, format, layout)
                         : detect_delimited(text, format->column, layout);
}

void layout_clear(Layout *layout) {
    g_clear_pointer(&layout->names, g_strfreev);
}

int layout_find_heading(const Layout *layout, const char *name) {
    for (int i = 0; i < layout->width; i++)
        if (!g_strcmp0(layout->names[i], name))
            return i;
    for (int i = 0; i < layout->width; i++)
        if (heading_equal(layout->names[i], name))
            return i;
    return -1;
}

int layout_find(const Layout *layout, const char *name) {
    int column = layout_find_heading(layout, name), number = to_column_number(name);
    return column < 0 && number <= layout->width ? number - 1 : column;
}

bool layout_is_note(const Layout *layout, int column) {
    int last = (layout->header_line ? layout->header_width : layout->width) - 1;
    return column == layout->note ||
           (layout->note == last && column > last && !layout_is_plate(layout, column));
}

bool layout_is_plate(const Layout *layout, int column) {
    for (int i = 0; i < layout->plate_count; i++)
        if (layout->plates[i] == column)
            return true;
    return false;
}

static void describe_column(GString *text, const Layout *layout, const char *lead, int column) {
    if (column >= 0)
        g_string_append_printf(text, "%s '%s'", lead, layout->names[column]);
}

char *layout_describe(const Layout *layout) {
    char separator = layout->dialect.separator;
    GString *text = g_string_new(!separator ? "fixed width"
                                 : layout->width == 1
                                     ? "one column"
                                     : separator_names[strchr(separators, separator) - separators]);
    if (layout->header_line)
        g_string_append_printf(text, ", header on line %d", layout->header_line);
    else
        g_string_append(text, ", no header");
    for (int i = 0; i < layout->plate_count; i++)
        describe_column(text, layout, i ? " and" : ", plates in", layout->plates[i]);
    describe_column(text, layout, ", notes in", layout->note);
    describe_column(text, layout, ", valid from", layout->from);
    describe_column(text, layout, ", valid until", layout->until);
    return g_string_free(text, false);
}
