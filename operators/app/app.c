/* app: a source whose tuples come from the program that libvigil is part of. The program's own
 * threads emit them; `run` only keeps the source open meanwhile. */
#include <glib.h>
#include <vigil/app.h>

struct VigilApp {
    const VigilSchema *schema;
    VigilCameraInfo cameras; /* all but the id */
    GMutex lock;
    GCond changed;
    bool open, ended;
    VigilSource *source; /* from the start of `run` */
    int callers;         /* that are using `source` */
};

typedef struct {
    const VigilNode *fields;
    const char *time_zone;
    bool live;
    VigilApp *app;
} App;

static const VigilOption options[] = {
    {VIGIL_OPTION_NODE(App, fields),
     .help = "Each field's name and type, as {frame: blob, lane: int}; by default only `frame`"},
    {VIGIL_OPTION_TEXT(App, time_zone, nullptr), .help = "The cameras' time zone; by default UTC"},
    {VIGIL_OPTION_BOOL(App, live, false),
     .help = "Under overload, shed tuples instead of making the program wait"},
    {},
};

static VigilError *add_field(VigilSchema *schema, const char *name, const char *type_name) {
    VigilType type;
    if (!name || !type_name)
        return vigil_error_new("write the fields as {name: type}");
    VIGIL_TRY(vigil_type_parse(type_name, &type));
    return vigil_schema_add(schema, name, type, nullptr);
}

static VigilError *setup(void *state, VigilStage *stage) {
    App *self = state;
    VigilSchema *schema = vigil_stage_output(stage, 0);
    self->app = g_new(VigilApp, 1);
    *self->app = (VigilApp){
        schema,
        {.time_zone = self->time_zone, .pace = self->live ? VIGIL_PACE_LIVE : VIGIL_PACE_FILE},
    };
    g_mutex_init(&self->app->lock);
    g_cond_init(&self->app->changed);

    if (self->time_zone)
        VIGIL_TRY(vigil_stage_blame(stage, "time_zone", vigil_time_zone_check(self->time_zone)));
    for (int i = 0; i < vigil_node_count(self->fields); i++) {
        const VigilNode *type = vigil_node_at(self->fields, i);
        VIGIL_TRY(vigil_node_blame(
            type, add_field(schema, vigil_node_key(self->fields, i), vigil_node_text(type))));
    }
    return self->fields ? nullptr : add_field(schema, "frame", "blob");
}

static void teardown(void *state) {
    VigilApp *app = ((App *)state)->app;
    g_cond_clear(&app->changed);
    g_mutex_clear(&app->lock);
    g_free(app);
}

static VigilError *open_app(void *state, VigilStage *stage, const char *camera) {
    VigilApp *app = ((App *)state)->app;
    g_mutex_lock(&app->lock);
    app->open = true;
    g_mutex_unlock(&app->lock);
    return nullptr;
}

void vigil_app_end(VigilApp *app) {
    g_mutex_lock(&app->lock);
    app->ended = true;
    g_cond_broadcast(&app->changed);
    g_mutex_unlock(&app->lock);
}

static void end_input(void *state) {
    vigil_app_end(((App *)state)->app);
}

static VigilError *run(void *state, VigilSource *source) {
    VigilApp *app = ((App *)state)->app;
    g_mutex_lock(&app->lock);
    app->source = source;
    g_cond_broadcast(&app->changed);
    while (!app->ended || app->callers)
        g_cond_wait(&app->changed, &app->lock);
    g_mutex_unlock(&app->lock);
    return nullptr;
}

const VigilOperator vigil_operator_app = {
    .name = "app",
    .summary = "Take tuples from the program that embeds Vigil, through `<vigil/app.h>`",
    .state_size = sizeof(App),
    .options = options,
    .setup = setup,
    .teardown = teardown,
    .open = open_app,
    .close = end_input,
    .run = run,
    .interrupt = end_input,
};

VigilError *vigil_app_find(VigilPipeline *pipeline, const char *stage, VigilApp **app) {
    const App *state = vigil_pipeline_state(pipeline, stage, &vigil_operator_app);
    if (!state)
        return vigil_error_new("the config has no stage '%s' whose operator is `app`", stage);
    *app = state->app;
    return nullptr;
}

VigilField vigil_app_field(const VigilApp *app, const char *name) {
    return vigil_schema_find(app->schema, name);
}

static void leave(VigilApp *app) {
    g_mutex_lock(&app->lock);
    if (--app->callers == 0 && app->ended)
        g_cond_broadcast(&app->changed);
    g_mutex_unlock(&app->lock);
}

/* On success, `run` does not return, and so `*camera` lasts, until leave(). */
static VigilError *enter(VigilApp *app, const char *id, VigilCamera **camera) {
    g_mutex_lock(&app->lock);
    while (app->open && !app->source && !app->ended)
        g_cond_wait(&app->changed, &app->lock);
    const char *obstacle = app->ended  ? "the pipeline's input has ended"
                           : app->open ? nullptr
                                       : "the pipeline has not been started";
    app->callers += !obstacle;
    g_mutex_unlock(&app->lock);
    if (obstacle)
        return vigil_error_new("%s", obstacle);

    VigilCameraInfo info = app->cameras;
    info.id = id;
    VigilError *error = vigil_source_camera(app->source, &info, camera);
    if (error)
        leave(app);
    return error;
}

VigilError *vigil_app_tuple(VigilApp *app, const char *camera, VigilTime time, VigilTuple **tuple) {
    VigilCamera *found = nullptr;
    VIGIL_TRY(enter(app, camera, &found));
    *tuple = vigil_camera_tuple(found, 0, time);
    leave(app);
    return nullptr;
}

VigilError *vigil_app_push(VigilApp *app, VigilTuple *tuple) {
    VigilCamera *camera = nullptr;
    VigilError *error =
        vigil_tuple_schema(tuple) == app->schema
            ? enter(app, vigil_tuple_text(tuple, VIGIL_FIELD_CAMERA), &camera)
            : vigil_error_new("the tuple is not from this stage's vigil_app_tuple()");
    if (error) {
        vigil_tuple_unref(tuple);
        return error;
    }
    vigil_camera_emit(camera, tuple);
    leave(app);
    return nullptr;
}
