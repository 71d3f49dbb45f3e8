/* exec: runs a program for each tuple, until it succeeds. */
#include <signal.h>
#include <string.h>

#include "program.h"
#include "template.h"

/* In characters. The kernel limits the size of an environment. */
constexpr int LONGEST_VARIABLE = 8192;

typedef struct {
    VigilOutbox *outbox; /* first, for VIGIL_OUTBOX_SINK */
    const VigilNode *command;
    const char *picture;
    VigilOutboxOptions delivery;
    char *path;
    char **arguments; /* borrowed from `command` */
    VigilField picture_field;
} Exec;

static const VigilOption options[] = {
    {VIGIL_OPTION_NODE(Exec, command), .required = true,
     .help = "The program and its arguments, as a list. It gets the event as JSON on standard "
             "input, and each field as VIGIL_NAME in its environment"},
    {VIGIL_OPTION_TEXT(Exec, picture, nullptr),
     .help = "The field, such as `crop` or `frame`, whose JPEG is the file $VIGIL_PICTURE"},
    VIGIL_OUTBOX_OPTIONS(Exec, delivery),
    {},
};

static VigilError *find_program(Exec *self) {
    int count = vigil_node_count(self->command);
    self->arguments = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++)
        self->arguments[i] = (char *)vigil_node_text(vigil_node_at(self->command, i));
    if (!count || (int)g_strv_length(self->arguments) < count ||
        vigil_node_kind(self->command) == VIGIL_NODE_MAP)
        return vigil_error_new(
            "write the command as a list of texts, such as [./open-gate, north]");
    const char *name = self->arguments[0];
    if (strchr(name, '/'))
        name = vigil_node_path(vigil_node_at(self->command, 0));
    g_autofree char *found =
        strchr(self->arguments[0], '/') ? g_canonicalize_filename(name, nullptr) : g_strdup(name);
    self->path = g_find_program_in_path(found);
    if (self->path)
        return nullptr;
    if (strchr(self->arguments[0], ' '))
        return vigil_error_new("there is no such program; no shell runs, so write the program and "
                               "its arguments as a list");
    return vigil_error_new("%s: there is no such program, or it is not executable", name);
}

static VigilError *setup(void *state, VigilStage *stage) {
    Exec *self = state;
    VIGIL_TRY(vigil_stage_blame(stage, "command", find_program(self)));
    return vigil_outbox_picture_field(stage, self->picture, &self->picture_field);
}

static void teardown(void *state) {
    Exec *self = state;
    g_free(self->path);
    g_free(self->arguments);
}

static GStrv make_environment(const VigilDelivery *delivery) {
    GStrv environment = g_get_environ();
    json_auto_t *event = json_loads(delivery->json, 0, nullptr);
    const char *field;
    json_t *value;
    json_object_foreach(event, field, value) {
        g_autofree char *upper = g_ascii_strup(field, -1);
        g_autofree char *name = g_strconcat("VIGIL_", upper, nullptr);
        g_autofree char *text = template_value_text(value);
        if (g_utf8_strlen(text, -1) > LONGEST_VARIABLE)
            *g_utf8_offset_to_pointer(text, LONGEST_VARIABLE) = '\0';
        environment = g_environ_setenv(environment, name, text, true);
    }
    environment = g_environ_setenv(environment, "VIGIL_ID", delivery->id, true);
    return g_environ_setenv(environment, "VIGIL_PICTURE",
                            delivery->picture ? PROGRAM_PICTURE_PATH : "", true);
}

static VigilError *deliver(void *data, VigilDelivery *delivery) {
    const Exec *self = data;
    g_auto(GStrv) environment = make_environment(delivery);
    return vigil_error_prefix(program_run(self->path, self->arguments, environment, delivery), "%s",
                              self->arguments[0]);
}

/* Whoever started us may have had SIGCHLD ignored. A program's exit status would then be lost, and
 * one that succeeded would run again and again. */
static void keep_exit_statuses() {
    struct sigaction action;
    if (sigaction(SIGCHLD, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
        sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, nullptr);
}

static VigilError *open_sink(void *state, VigilStage *stage, const char *camera) {
    Exec *self = state;
    keep_exit_statuses();
    g_autofree char *arguments = g_strjoinv("\n", self->arguments + 1);
    g_autofree char *destination = g_strjoin("\n", self->path, arguments, nullptr);
    self->outbox = vigil_outbox_new(stage, &(VigilOutboxSpec){&self->delivery, destination,
                                                              self->picture_field, deliver, self});
    return nullptr;
}

static void close_sink(void *state) {
    vigil_outbox_free(((Exec *)state)->outbox);
}

const VigilOperator vigil_operator_exec = {
    .name = "exec",
    .summary = "Run a program for each event, until it succeeds",
    VIGIL_OUTBOX_SINK,
    .state_size = sizeof(Exec),
    .options = options,
    .setup = setup,
    .teardown = teardown,
    .open = open_sink,
    .close = close_sink,
};
