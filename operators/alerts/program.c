/* GLib's spawning is not used: a process group of its own would make it fork a process that holds
 * models and frames. Input is in memory files, so that a program that reads none blocks nothing. */
#include "program.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

constexpr int PICTURE_FD = 3;
constexpr int KEPT_OUTPUT = 4096;
constexpr int SHOWN_OUTPUT = 300;
constexpr int LONGEST_NAP_MILLISECONDS = 50;

typedef struct {
    int input, picture, output[2];
    pid_t pid;
    GString *said;
} Child;

static void child_clear(Child *child) {
    const int descriptors[] = {child->input, child->picture, child->output[0], child->output[1]};
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    g_string_free(child->said, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Child, child_clear)

static bool make_memory_file(const void *bytes, size_t length, int *descriptor) {
    *descriptor = memfd_create("vigil-event", MFD_CLOEXEC);
    return *descriptor >= 0 &&
           (!length || pwrite(*descriptor, bytes, length, 0) == (ssize_t)length);
}

/* Returns an errno value, or 0. */
static int spawn(Child *child, const char *path, char *const *arguments, char *const *environment) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, child->input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, child->output[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, child->output[1], STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&files, child->picture, PICTURE_FD);
    posix_spawn_file_actions_addclosefrom_np(&files, PICTURE_FD + 1);

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    int failure = posix_spawn(&child->pid, path, &files, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

static void collect_output(Child *child) {
    char piece[1 << 16];
    ssize_t length = read(child->output[0], piece, sizeof piece);
    if (length > 0)
        g_string_append_len(child->said, piece, length);
    if (child->said->len > KEPT_OUTPUT)
        g_string_erase(child->said, 0, (gssize)(child->said->len - KEPT_OUTPUT));
}

/* False if it had to be killed. It polls, since the end of the output is no sign: the program may
 * close it early, or leave it to a process that stays. */
static bool await_exit(Child *child, const VigilDelivery *delivery, int *status) {
    int64_t deadline = g_get_monotonic_time() + (int64_t)(delivery->seconds * VIGIL_SECOND);
    struct pollfd waits[] = {{child->output[0], POLLIN}, {delivery->cancel_fd, POLLIN}};
    for (int nap = 1; waitpid(child->pid, status, WNOHANG) == 0;
         nap = MIN(nap + 1, LONGEST_NAP_MILLISECONDS)) {
        if (waits[1].revents || g_get_monotonic_time() >= deadline) {
            kill(-child->pid, SIGKILL);
            TEMP_FAILURE_RETRY(waitpid(child->pid, status, 0));
            return false;
        }
        poll(waits, G_N_ELEMENTS(waits), nap);
        collect_output(child);
    }
    collect_output(child);
    return true;
}

/* Owned. Secrets go before it is cut, which could leave half of one. */
static char *last_words(const Child *child) {
    g_autofree char *said = g_strstrip(vigil_secret_scrub(child->said->str));
    long extra = g_utf8_strlen(said, -1) - SHOWN_OUTPUT;
    return g_strconcat(*said ? ": " : "", g_utf8_offset_to_pointer(said, MAX(extra, 0)), nullptr);
}

VigilError *program_run(const char *path, char *const *arguments, char *const *environment,
                        VigilDelivery *delivery) {
    g_auto(Child) child = {-1, -1, {-1, -1}, .said = g_string_new(nullptr)};
    g_autofree char *line = g_strconcat(delivery->json, "\n", nullptr);
    if (!make_memory_file(line, strlen(line), &child.input) ||
        !make_memory_file(delivery->picture, delivery->picture_length, &child.picture) ||
        pipe2(child.output, O_CLOEXEC) != 0 || fcntl(child.output[0], F_SETFL, O_NONBLOCK) != 0)
        return vigil_error_new("%s", g_strerror(errno));
    int failure = spawn(&child, path, arguments, environment), status = -1;
    if (failure)
        return vigil_error_new("%s%s", g_strerror(failure),
                               failure == ENOEXEC ? "; a script begins with a #! line" : "");
    bool in_time = await_exit(&child, delivery, &status);
    if (status == 0)
        return nullptr;
    g_autofree char *words = last_words(&child);
    if (!in_time)
        return vigil_error_new("killed at its time limit of %.3g s%s", delivery->seconds, words);
    if (!WIFEXITED(status))
        return vigil_error_new("ended by signal %d%s", WTERMSIG(status), words);
    delivery->refused = WEXITSTATUS(status) == EX_DATAERR;
    return vigil_error_new("exited with %d%s", WEXITSTATUS(status), words);
}
