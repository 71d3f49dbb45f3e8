/* once: passes each camera's first tuple with a given key, and discards the repeats. */
#include <glib.h>
#include <vigil/expression.h>
#include <vigil/operator.h>

/* A digest stands for the key, so that long keys take no more room than short ones. */
constexpr int DIGEST_SIZE = 33;

typedef struct {
    VigilTime passed;
    GList link;
    char digest[DIGEST_SIZE];
} Seen;

typedef struct {
    const char *key;
    double within;
    int64_t remember;
    VigilExpression *expression;
    GHashTable *seen; /* digest -> Seen */
    GQueue by_age;
} Once;

static const VigilOption options[] = {
    {VIGIL_OPTION_TEXT(Once, key, nullptr), .required = true,
     .help = "SQL expression that is equal for repeats, such as `plate` or `blob_hash(frame)`; "
             "a null key always passes"},
    {VIGIL_OPTION_DURATION(Once, within, 0),
     .help = "A key passes again this long after it last did; 0 means never"},
    {VIGIL_OPTION_INT(Once, remember, 1000000), .min = 1, .max = 1e9,
     .help = "Keys kept for each camera; past that the oldest is forgotten"},
    {},
};

static VigilError *open_once(void *state, VigilStage *stage, const char *camera) {
    Once *self = state;
    self->seen = g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, g_free);
    return vigil_expression_new(vigil_stage_functions(stage), vigil_stage_input(stage), self->key,
                                VIGIL_TYPE_TEXT, &self->expression);
}

static void close_once(void *state) {
    Once *self = state;
    g_clear_pointer(&self->seen, g_hash_table_unref);
    g_clear_pointer(&self->expression, vigil_expression_free);
}

static VigilError *setup(void *state, VigilStage *stage) {
    VigilError *error = open_once(state, stage, nullptr);
    close_once(state);
    return vigil_stage_blame(stage, "key", error);
}

static double age_of(const Seen *seen, VigilTime time) {
    return (double)(time - seen->passed) / VIGIL_SECOND;
}

static bool has_lapsed(const Once *self, const Seen *seen, VigilTime time) {
    return self->within > 0 && ABS(age_of(seen, time)) >= self->within;
}

static void forget(Once *self, Seen *seen) {
    g_queue_unlink(&self->by_age, &seen->link);
    g_hash_table_remove(self->seen, seen->digest);
}

static void remember(Once *self, const char *digest, VigilTime time) {
    for (Seen *oldest; (oldest = g_queue_peek_head(&self->by_age));) {
        if (self->by_age.length < self->remember && !has_lapsed(self, oldest, time))
            break;
        forget(self, oldest);
    }
    Seen *seen = g_new(Seen, 1);
    *seen = (Seen){.passed = time, .link.data = seen};
    g_strlcpy(seen->digest, digest, DIGEST_SIZE);
    g_hash_table_insert(self->seen, seen->digest, seen);
    g_queue_push_tail_link(&self->by_age, &seen->link);
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    Once *self = state;
    VigilValue key;
    VIGIL_TRY(vigil_expression_evaluate(self->expression, in, &key));
    if (key.type == VIGIL_TYPE_NULL)
        return vigil_output_pass(out, in);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key.text, -1);
    digest[DIGEST_SIZE - 1] = '\0';
    VigilTime time = vigil_tuple_time(in, VIGIL_FIELD_TIME);
    Seen *seen = g_hash_table_lookup(self->seen, digest);
    if (seen && !has_lapsed(self, seen, time))
        return vigil_output_discard(out, in, "'%.80s' passed %g s before", key.text,
                                    age_of(seen, time));
    if (seen)
        forget(self, seen);
    remember(self, digest, time);
    return vigil_output_pass(out, in);
}

const VigilOperator vigil_operator_once = {
    .name = "once",
    .summary = "Pass each camera's first tuple with a key, and discard the repeats",
    .concurrency = VIGIL_PER_CAMERA,
    .state_size = sizeof(Once),
    .options = options,
    .setup = setup,
    .open = open_once,
    .close = close_once,
    .process = process,
};
