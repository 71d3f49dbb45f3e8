/* One workload, cut off by kill -9 and by power cuts, and what must hold afterwards. */
#include "disk.h"
#include "rig.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KILLS = 200, ROWS_A_ROUND = 3, ROWS_KEPT = 7, PACK_SIZE = 16 << 10 };

typedef enum { WRITING, PRUNING, COMPACTING, MOVING, BACKING_UP, PHASES } Phase;

/* What the workload has been promised, and what it has asked for. */
typedef struct {
    int64_t stored_below, doomed_below, gone_below;
    Phase phase;
} Progress;

static char *root, *store, *slow, *backup;
static volatile Progress *progress; /* shared with the child that is killed */
static Phase announced_phase = PHASES;
static int announcements = -1;

/* Rows share contents in pairs; a few contents are text, and a few span two chunks and packs. */
static VigilBlob *content_of(int64_t id) {
    uint32_t seed = id / 2;
    size_t length = seed % 9 == 2 ? 270000 : 1 + seed * 2654435761U % 12000;
    return made_blob(seed, length, seed % 4 == 1 ? VIGIL_MEDIA_TEXT : VIGIL_MEDIA_BINARY);
}

static void enter(Phase phase) {
    progress->phase = phase;
    if (phase == announced_phase && write(announcements, "", 1) != 1)
        abort();
}

static VigilError *write_rows(VigilArchive *archive) {
    static const VigilColumn columns[] = {{"id", VIGIL_TYPE_INT}, {"content", VIGIL_TYPE_BLOB}};
    VigilValue rows[ROWS_A_ROUND][2];
    for (int i = 0; i < ROWS_A_ROUND; i++) {
        rows[i][0] = (VigilValue){VIGIL_TYPE_INT, .integer = progress->stored_below + i};
        rows[i][1] = (VigilValue){VIGIL_TYPE_BLOB, .blob = content_of(rows[i][0].integer)};
    }
    enter(WRITING);
    VigilError *error = vigil_archive_append(archive, "t", columns, 2, rows[0], ROWS_A_ROUND);
    for (int i = 0; i < ROWS_A_ROUND; i++)
        vigil_blob_unref(rows[i][1].blob);
    return error;
}

static VigilError *run_round(VigilArchive *archive) {
    VigilTally tally = {};
    VIGIL_TRY(write_rows(archive));
    progress->stored_below += ROWS_A_ROUND;
    progress->doomed_below = MAX(0, progress->stored_below - ROWS_KEPT);
    g_autofree char *where = g_strdup_printf("id < %" PRId64, progress->doomed_below);
    enter(PRUNING);
    VIGIL_TRY(vigil_archive_prune(archive, &(VigilPruning){.where = where}, &tally));
    progress->gone_below = progress->doomed_below;
    enter(COMPACTING);
    VIGIL_TRY(vigil_archive_compact(archive, &tally));
    if (progress->stored_below % 2)
        return nullptr;
    enter(MOVING);
    VIGIL_TRY(vigil_archive_move(archive, slow, VIGIL_TIME_END, &tally));
    enter(BACKING_UP);
    return vigil_archive_backup(archive, backup, &tally);
}

static VigilError *run_rounds(int count) {
    g_autoptr(VigilArchive) archive = nullptr;
    VIGIL_TRY(vigil_archive_open(store, VIGIL_ARCHIVE_CREATE, &archive));
    vigil_archive_set_pack_size(archive, PACK_SIZE);
    for (int i = 0; i < count; i++)
        VIGIL_TRY(run_round(archive));
    return nullptr;
}

static VigilError *check_rows(VigilArchive *archive, Progress promised) {
    g_autoptr(VigilRows) rows = nullptr;
    VIGIL_TRY(vigil_archive_query(archive, &(VigilQuery){"SELECT * FROM t ORDER BY id"}, &rows));
    int64_t next = promised.doomed_below;
    for (;;) {
        const VigilValue *row;
        VIGIL_TRY(vigil_rows_next(rows, &row));
        if (!row)
            break;
        g_autoptr(VigilBlob) expected = content_of(row[0].integer);
        if (row[0].integer < promised.gone_below || !same_bytes(row[1].blob, expected))
            return vigil_error_new("row %" PRId64 " is back, or lacks its bytes", row[0].integer);
        next += row[0].integer == next;
    }
    if (next < promised.stored_below || next % ROWS_A_ROUND)
        return vigil_error_new("row %" PRId64 " is lost", next);
    return nullptr;
}

/* A reader comes first, since no writer may be there to recover for it. */
static VigilError *check_survival(Progress promised) {
    g_autoptr(VigilArchive) archive = nullptr;
    g_autoptr(VigilArchive) copy = nullptr;
    g_autofree char *backup_format = g_build_filename(backup, "format", nullptr);
    if (!promised.stored_below)
        return nullptr;
    VIGIL_TRY(vigil_archive_open(store, VIGIL_ARCHIVE_READ, &archive));
    VIGIL_TRY(check_rows(archive, promised));
    VIGIL_TRY(verified(archive));
    if (!g_file_test(backup_format, G_FILE_TEST_EXISTS))
        return nullptr;
    VIGIL_TRY(vigil_archive_open(backup, VIGIL_ARCHIVE_READ, &copy));
    return verified(copy);
}

/* A writer can go on, and compaction leaves not a byte that no row needs. */
static VigilError *check_recovery() {
    g_autoptr(VigilArchive) archive = nullptr;
    VIGIL_TRY(vigil_archive_open(store, VIGIL_ARCHIVE_CREATE, &archive));
    VIGIL_TRY(vigil_archive_compact(archive, &(VigilTally){}));
    VIGIL_TRY(vigil_archive_backup(archive, backup, &(VigilTally){}));
    int64_t needed =
        g_ascii_strtoll(answer(archive, "SELECT sum(size) FROM vigil_chunks"), nullptr, 10);
    int64_t taken = bytes_on_disk(root, ".pack");
    if (taken != 2 * needed)
        return vigil_error_new("packs take %" PRId64 " bytes for twice %" PRId64, taken, needed);
    return verified(archive);
}

static int begin_test(void **state) {
    static int count;
    g_autofree char *name = g_strdup_printf("crashes-%d", count++);
    g_autofree char *path = scratch_path(name);
    g_mkdir_with_parents(path, 0700);
    root = realpath(path, nullptr);
    store = g_build_filename(root, "store", nullptr);
    slow = g_build_filename(root, "slow", nullptr);
    backup = g_build_filename(root, "backup", nullptr);
    progress =
        mmap(nullptr, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return progress == MAP_FAILED;
}

static int end_test(void **state) {
    char *paths[] = {root, store, slow, backup};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        g_free(paths[i]);
    return munmap((void *)progress, sizeof *progress);
}

static void kill_during(Phase phase, gulong microseconds) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        announced_phase = phase;
        announcements = ends[1];
        print_error("%s\n", vigil_error_message(run_rounds(INT32_MAX)));
        _exit(1);
    }
    close(ends[1]);
    char byte;
    assert_int_equal(read(ends[0], &byte, 1), 1);
    g_usleep(microseconds);
    int status;
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    close(ends[0]);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static void kills_lose_no_committed_row(void **state) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(5);
    int hits[PHASES] = {};
    for (int kills = 0; hits[WRITING] + hits[PRUNING] + hits[COMPACTING] < KILLS; kills++) {
        assert_true(kills < 20 * KILLS);
        kill_during(kills % 8 % PHASES, g_rand_int_range(chance, 0, 1500));
        hits[progress->phase]++;
        assert_ok(check_survival(*progress));
    }
    print_message("killed while writing %d, pruning %d, compacting %d, moving %d, backing up %d\n",
                  hits[WRITING], hits[PRUNING], hits[COMPACTING], hits[MOVING], hits[BACKING_UP]);
    assert_true(hits[WRITING] && hits[PRUNING] && hits[COMPACTING]);
    assert_ok(check_recovery());
}

typedef struct {
    GHashTable *files;
    Progress promised;
} Cut;

static GArray *cuts;

static void cut_power() {
    g_autoptr(GRand) chance = g_rand_new_with_seed(cuts->len);
    Cut both[] = {{disk_cut_power(nullptr), *progress}, {disk_cut_power(chance), *progress}};
    g_array_append_vals(cuts, both, G_N_ELEMENTS(both));
}

/* Cuts the power before every sync of the workload, and at its end. */
static VigilError *try_power_cuts(int rounds, const char *never_synced) {
    cuts = g_array_new(false, false, sizeof(Cut));
    disk_watch(root, never_synced, cut_power);
    VigilError *error = run_rounds(rounds);
    cut_power();
    disk_stop();
    print_message("power cuts: %u\n", cuts->len);
    for (guint i = 0; i < cuts->len; i++) {
        const Cut *cut = &g_array_index(cuts, Cut, i);
        if (!error) {
            disk_restore(root, cut->files);
            error = check_survival(cut->promised);
            error = vigil_error_prefix(error ? error : check_recovery(), "cut %u, in phase %d", i,
                                       cut->promised.phase);
        }
        g_hash_table_unref(cut->files);
    }
    g_array_unref(cuts);
    return error;
}

static void power_cuts_lose_no_committed_row(void **state) {
    assert_ok(try_power_cuts(4, nullptr));
}

static void the_power_cuts_would_notice_a_missing_sync(void **state) {
    assert_fails(try_power_cuts(1, ".pack"), "cut ");
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(kills_lose_no_committed_row, begin_test, end_test),
        cmocka_unit_test_setup_teardown(power_cuts_lose_no_committed_row, begin_test, end_test),
        cmocka_unit_test_setup_teardown(the_power_cuts_would_notice_a_missing_sync, begin_test,
                                        end_test),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
