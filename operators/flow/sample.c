/* sample: thins each camera's tuples, by count or by their own time. */
#include <inttypes.h>
#include <math.h>
#include <vigil/operator.h>

typedef struct {
    int64_t every;
    double interval;
    int64_t seen;
    VigilTime began; /* the current interval */
} Sample;

static const VigilOption options[] = {
    {VIGIL_OPTION_INT(Sample, every, 0), .min = 1, .max = 1e15,
     .help = "Keep the first of each run of this many tuples"},
    {VIGIL_OPTION_DURATION(Sample, interval, 0), .min = 1e-6, .max = 1e10,
     .help = "Keep the first tuple in each stretch of this length"},
    {},
};

static VigilError *setup(void *state, VigilStage *stage) {
    const Sample *self = state;
    if ((self->every > 0) == (self->interval > 0))
        return vigil_error_new("give either `every: 10` or `interval: 2s`");
    return nullptr;
}

static VigilError *by_count(const Sample *self, int64_t place, const VigilTuple *in,
                            VigilOutput *out) {
    if (place % self->every == 0)
        return vigil_output_pass(out, in);
    return vigil_output_discard(out, in, "it is number %" PRId64 " in a run of %" PRId64,
                                place % self->every + 1, self->every);
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    Sample *self = state;
    int64_t place = self->seen++;
    if (self->every)
        return by_count(self, place, in, out);
    VigilTime time = vigil_tuple_time(in, VIGIL_FIELD_TIME);
    int64_t length = llround(self->interval * VIGIL_SECOND), elapsed = time - self->began;
    if (place > 0 && elapsed >= 0 && elapsed < length)
        return vigil_output_discard(out, in, "it is %g s into an interval of %g s that has a tuple",
                                    (double)elapsed / VIGIL_SECOND, self->interval);
    /* Intervals follow on from each other, so that the rate does not drift with frames' jitter.
     * After a gap, or a clock that was set back, they begin afresh. */
    bool follows = place > 0 && elapsed >= 0 && elapsed < 2 * length;
    self->began = follows ? self->began + length : time;
    return vigil_output_pass(out, in);
}

const VigilOperator vigil_operator_sample = {
    .name = "sample",
    .summary = "Keep one tuple in so many, or one in each interval",
    .concurrency = VIGIL_PER_CAMERA,
    .state_size = sizeof(Sample),
    .options = options,
    .setup = setup,
    .process = process,
};
