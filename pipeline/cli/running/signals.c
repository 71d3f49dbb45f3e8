#include "running/signals.h"
#include "cli.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum { DRAIN_SECONDS = 20 };

static atomic_int stop_signal, reload_wanted;
static bool began_on_terminal;

static void give_up(int unused) {
    static const char message[] = "error: stopped before everything had finished\n";
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_FAILED);
}

static void on_signal(int number) {
    /* It also comes when the terminal closes, and then the run must not live on unseen. */
    int saved_errno = errno;
    bool reloads = number == SIGHUP && (!began_on_terminal || isatty(STDERR_FILENO));
    errno = saved_errno;
    if (reloads) {
        reload_wanted = true;
        return;
    }
    int earlier = atomic_exchange(&stop_signal, number);
    if (!earlier)
        alarm(DRAIN_SECONDS);
    else if (earlier == SIGINT && number == SIGINT)
        give_up(number);
}

void signals_catch() {
    began_on_terminal = isatty(STDERR_FILENO);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    sigaction(SIGHUP, &action, nullptr);
    action.sa_handler = give_up;
    sigaction(SIGALRM, &action, nullptr);
}

int signals_stop() {
    return stop_signal;
}

bool signals_take_reload() {
    return atomic_exchange(&reload_wanted, false);
}
