/* An archive: the packets of its cameras, in the order in which they were recorded. */

#include <sqlite3.h>

#include "kinds.h"
#include "recording.h"

/* The rows of one camera that are to be played. */
typedef struct {
    int64_t first, last;
    Feed *feed;
    char *format; /* the latest that a row stated */
    bool begun, failed;
} Reel;

typedef struct {
    Input *input;
    VigilArchive *archive;
    char *table;       /* quoted */
    GHashTable *reels; /* by camera */
    int64_t first, last;
} Replay;

static void reel_free(void *data) {
    Reel *reel = data;
    feed_free(reel->feed);
    g_free(reel->format);
    g_free(reel);
}

/* `sql` has %s where the table goes. */
static VigilError *ask(const Replay *self, const char *sql, VigilValue first, VigilValue second,
                       VigilRows **rows) {
    g_autofree char *statement = g_strdup_printf(sql, self->table);
    VigilQuery query = {statement, (const VigilValue[]){first, second}, 2};
    return vigil_archive_query(self->archive, &query, rows);
}

static VigilValue row_number(int64_t number) {
    return (VigilValue){VIGIL_TYPE_INT, .integer = number};
}

static VigilError *ask_frames(const Replay *self, VigilRows **rows, RecordingColumns *columns) {
    VIGIL_TRY(ask(self, "SELECT rowid, * FROM %s WHERE rowid BETWEEN ?1 AND ?2 ORDER BY rowid",
                  row_number(self->first), row_number(self->last), rows));
    return recording_columns(*rows, columns);
}

static VigilError *back_to_keyframe(const Replay *self, VigilValue camera, Reel *reel) {
    g_autoptr(VigilRows) rows = nullptr;
    VIGIL_TRY(ask(self,
                  "SELECT rowid FROM %s WHERE +camera = ?1 AND rowid <= ?2 AND keyframe "
                  "ORDER BY rowid DESC LIMIT 1",
                  camera, row_number(reel->first), &rows));
    const VigilValue *row;
    VIGIL_TRY(vigil_rows_next(rows, &row));
    if (row)
        reel->first = row[0].integer;
    return nullptr;
}

static VigilError *add_reel(Replay *self, const VigilValue *row, bool has_keyframes) {
    Reel *reel = g_new(Reel, 1);
    *reel = (Reel){.first = row[1].integer, .last = row[2].integer};
    g_hash_table_insert(self->reels, g_strdup(row[0].text), reel);
    if (self->input->since && has_keyframes)
        VIGIL_TRY(back_to_keyframe(self, row[0], reel));
    self->first = MIN(self->first, reel->first);
    self->last = MAX(self->last, reel->last);
    return nullptr;
}

static VigilError *check_reels(const Replay *self, const char *present) {
    const Input *input = self->input;
    const char *when = input->since || input->until ? " in that time" : "";
    if (!*present)
        return vigil_error_new("nothing was recorded%s", when);
    for (const char *const *name = input->cameras; name && *name; name++)
        if (!g_hash_table_contains(self->reels, *name))
            return vigil_error_new("no camera '%s' was recorded%s; it has: %s", *name, when,
                                   present);
    return nullptr;
}

static VigilError *find_reels(Replay *self) {
    const Input *input = self->input;
    RecordingColumns columns;
    g_autoptr(VigilRows) none = nullptr, rows = nullptr;
    VIGIL_TRY(ask_frames(self, &none, &columns));
    VIGIL_TRY(ask(self,
                  "SELECT camera, min(rowid), max(rowid) FROM %s WHERE time >= ?1 AND time < ?2 "
                  "AND typeof(camera) = 'text' GROUP BY camera",
                  (VigilValue){VIGIL_TYPE_TIME, .time = input->since_time},
                  (VigilValue){VIGIL_TYPE_TIME, .time = input->until_time}, &rows));
    g_autoptr(GString) present = g_string_new(nullptr);
    for (;;) {
        const VigilValue *row;
        VIGIL_TRY(vigil_rows_next(rows, &row));
        if (!row)
            return check_reels(self, present->str);
        g_string_append_printf(present, "%s%s", present->len ? ", " : "", row[0].text);
        if (!input->cameras || !*input->cameras || g_strv_contains(input->cameras, row[0].text))
            VIGIL_TRY(add_reel(self, row, columns.fields.keyframe >= 0));
    }
}

/* A camera is as it was recorded, except in what the options say. */
static VigilError *open_reel(const Replay *self, Reel *reel, VigilCameraInfo recorded) {
    Input *input = self->input;
    VigilCameraInfo info = feed_camera(input, VIGIL_PACE_FILE);
    g_autofree char *prefixed = g_strdup_printf("%s-%s", input->id, recorded.id);
    if (!input->renamed)
        info.id = recorded.id;
    else if (g_hash_table_size(self->reels) > 1)
        info.id = prefixed;
    if (!info.time_zone)
        info.time_zone = recorded.time_zone;
    if (!info.located) {
        info.located = recorded.located;
        info.latitude = recorded.latitude;
        info.longitude = recorded.longitude;
    }
    return feed_new(input, info, &reel->feed);
}

static VigilError *play_packet(Reel *reel, Packet packet) {
    if (packet.key || packet.format) {
        g_free(reel->format);
        reel->format = g_strdup(packet.format);
    }
    /* Pruning may have taken the keyframe that these would need. */
    if (!packet.bytes || (!packet.key && !reel->format))
        return nullptr;
    packet.format = reel->format;
    packet.first |= !reel->begun;
    reel->begun = true;
    return feed_packet(reel->feed, &packet);
}

static VigilError *play_row(Replay *self, const RecordingColumns *columns, const VigilValue *row) {
    VigilCameraInfo camera = recording_camera(columns, row);
    Reel *reel = camera.id ? g_hash_table_lookup(self->reels, camera.id) : nullptr;
    int64_t number = row[0].integer;
    if (!reel || number < reel->first || number > reel->last)
        return nullptr;
    if (!reel->feed)
        VIGIL_TRY(open_reel(self, reel, camera));

    /* Damage costs its own frames. Of a run of failures, only the first is told. */
    g_autoptr(VigilError) error = play_packet(reel, recording_read(columns, row));
    bool news = error && !reel->failed;
    reel->failed = error != nullptr;
    if (news)
        vigil_stage_report(self->input->stage,
                           vigil_error_prefix(g_steal_pointer(&error), "%s: camera %s",
                                              self->input->address->location, camera.id));
    if (number == reel->last) {
        reel->begun = false;
        if (!self->input->loop)
            g_clear_pointer(&reel->feed, feed_free);
    }
    input_progress(self->input,
                   (double)(number - self->first + 1) / (double)(self->last - self->first + 1));
    return nullptr;
}

static VigilError *play_once(Replay *self) {
    RecordingColumns columns;
    g_autoptr(VigilRows) rows = nullptr;
    VIGIL_TRY(ask_frames(self, &rows, &columns));
    while (input_wait(self->input, 0)) {
        const VigilValue *row;
        VIGIL_TRY(vigil_rows_next(rows, &row));
        if (!row)
            break;
        VIGIL_TRY(play_row(self, &columns, row));
    }
    return nullptr;
}

static VigilError *choose_table(Replay *self) {
    static const char usual[] =
        "SELECT min(name) FROM sqlite_master WHERE name IN ('frames', 'visits')";
    const char *name = self->input->table;
    g_autoptr(VigilRows) rows = nullptr;
    if (!name) {
        const VigilValue *row;
        VIGIL_TRY(vigil_archive_query(self->archive, &(VigilQuery){usual}, &rows));
        VIGIL_TRY(vigil_rows_next(rows, &row));
        if (row[0].type != VIGIL_TYPE_TEXT)
            return vigil_error_new("this archive has no table `frames` or `visits`; in a config, "
                                   "`table` names another, and the `query` source reads any");
        name = row[0].text;
        if (g_str_equal(name, "visits"))
            vigil_log(VIGIL_LOG_INFO,
                      "%s: this archive has no recording, so each visit's picture is read",
                      self->input->address->location);
    }
    self->table = sqlite3_mprintf("\"%w\"", name);
    return nullptr;
}

static VigilError *play(Replay *self) {
    VIGIL_TRY(choose_table(self));
    VIGIL_TRY(find_reels(self));
    do
        VIGIL_TRY(play_once(self));
    while (input_rewind(self->input));
    return nullptr;
}

VigilError *replay_run(Input *input) {
    const char *folder = input->address->location;
    Replay self = {.input = input, .first = INT64_MAX};
    VIGIL_TRY(vigil_archive_open(folder, VIGIL_ARCHIVE_READ, &self.archive));
    self.reels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, reel_free);
    VigilError *error = play(&self);
    g_hash_table_unref(self.reels);
    sqlite3_free(self.table);
    vigil_archive_close(self.archive);
    return vigil_error_prefix(error, "%s", folder);
}
