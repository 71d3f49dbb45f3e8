/* nats_source: reads what a nats_sink published. The readers of one group share its cameras. */
#include "feed.h"
#include "leases.h"

#include <vigil/operator.h>

typedef struct {
    const char *url, *stream, *group;
    const VigilNode *fields;
    double rewind;
    VigilStage *stage;
} Source;

static const VigilOption options[] = {
    {VIGIL_OPTION_TEXT(Source, url, nullptr),
     .help = "NATS servers, separated by commas; by default NATS_URL, else this machine"},
    {VIGIL_OPTION_TEXT(Source, stream, nullptr), .required = true, .help = "The JetStream stream"},
    {VIGIL_OPTION_NODE(Source, fields), .required = true,
     .help = "The fields to take from it, as `NAME: TYPE`"},
    {VIGIL_OPTION_TEXT(Source, group, "workers"),
     .help = "The readers of one group share the cameras; each group gets them all"},
    {VIGIL_OPTION_DURATION(Source, rewind, 30),
     .help = "How much of a camera's past is run again, muted, on taking it over"},
    {},
};

static VigilError *setup(void *state, VigilStage *stage) {
    Source *self = state;
    self->stage = stage;
    VIGIL_TRY(check_address(stage, &self->url, self->stream));
    return vigil_stage_declare(stage, 0, self->fields);
}

static VigilError *take_part(Link *link, Leases *leases, const char *stream) {
    g_autofree char *prefix = stream_prefix(stream);
    g_autoptr(GPtrArray) cameras = nullptr;
    VIGIL_TRY(link_open_store(link));
    VIGIL_TRY(link_list(link, stream, prefix, &cameras));
    return leases_round(leases, cameras);
}

static VigilError *run(void *state, VigilSource *source) {
    const Source *self = state;
    Link *link = link_new(self->url);
    FeedSettings settings = {link, self->stage, source, self->stream, self->rewind};
    g_autofree char *pool = g_strconcat(self->stream, "/", self->group, nullptr);
    Leases *leases =
        leases_new(link, pool, (LeaseHooks){feed_start, feed_progress, feed_stop, &settings});
    bool in_trouble = false;
    do
        note_trouble(&in_trouble, vigil_stage_name(self->stage),
                     take_part(link, leases, self->stream));
    while (vigil_source_wait(source, ROUND_SECONDS));
    leases_free(leases);
    link_free(link);
    return nullptr;
}

const VigilOperator nats_source = {
    .name = "nats_source",
    .summary = "Read a stream from NATS JetStream, sharing its cameras with other nodes",
    .state_size = sizeof(Source),
    .options = options,
    .setup = setup,
    .run = run,
};
