/* The `vigil` command: picks a subcommand. */
#include "cli.h"
#include "command_names.h"

#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define DECLARE(name) extern const Command command_##name;
#define LIST(name) &command_##name,

COMMANDS(DECLARE)
static const Command *const commands[] = {COMMANDS(LIST) nullptr};

static void print_help(FILE *to) {
    fputs("Vigil reads licence plates in cameras, videos and photos, and alerts on listed ones.\n\n"
          "Usage:\n  vigil COMMAND [OPTION...] [ARGUMENT...]\n\nCommands:\n",
          to);
    for (const Command *const *command = commands; *command; command++)
        fprintf(to, "  %-8s %s\n", (*command)->name, (*command)->summary);
    fputs("\nExamples:\n"
          "  vigil watch gate.mp4 --watchlist wanted.csv\n"
          "  vigil read photos/*.jpg\n"
          "  vigil watch --help\n",
          to);
}

static int dispatch(int argc, char **argv) {
    const char *name = argv[0];
    if (g_strv_contains((const char *[]){"--help", "-h", "help", nullptr}, name)) {
        if (argc > 1 && argv[1][0] != '-')
            return dispatch(2, (char *[]){argv[1], "--help", nullptr});
        print_help(stdout);
        return EXIT_DONE;
    }
    if (strcmp(name, "--version") == 0) {
        puts("vigil " VIGIL_VERSION);
        return EXIT_DONE;
    }
    for (const Command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0) {
            g_autofree char *title = g_strconcat("vigil ", name, nullptr);
            g_set_prgname(title);
            return (*command)->run(*command, argc, argv);
        }
    }
    return cli_fail(vigil_error_new("no command '%s'; `vigil --help` lists them", name),
                    EXIT_USAGE);
}

int main(int argc, char **argv) {
    /* Only the character set: numbers keep their decimal point in every locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* A peer that hangs up, or a file that may grow no more, is an error to report. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
#ifdef M_MMAP_THRESHOLD
    /* Pictures come and go all the time. Giving each back to the kernel costs more than decoding
     * it. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    /* Each heap keeps its own freed pictures, and by default every thread gets one. */
    mallopt(M_ARENA_MAX, MAX(1, (int)g_get_num_processors() / 2));
#endif
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) != 0 && errno != EPIPE)
        return cli_fail(vigil_error_new("standard output: %s", g_strerror(errno)), EXIT_FAILED);
    return status;
}
