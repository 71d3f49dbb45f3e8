/* An operator with state for each camera, and two outputs. It learns what a camera usually sees,
 * and speaks when the view has been blank, or another one, for a while. */
#include <math.h>
#include <vigil/operator.h>

enum { WIDTH = 32, HEIGHT = 18, PIXELS = WIDTH * HEIGHT };
enum { FRAMES, EVENTS };
typedef enum { USUAL, COVERED, MOVED } Condition;

/* Shadows move, so the usual view follows the picture, over about this long. */
constexpr double LEARNING_SECONDS = 300.0;

typedef struct {
    double after, contrast, likeness;
    VigilField frame, event, since;

    /* Each camera's instance starts with these at zero. */
    double usual[PIXELS];
    bool learned;
    Condition reported;
    bool differs;                  /* from what was reported */
    VigilTime differs_since, last; /* `last` is the time of the frame before */
} Tampering;

static const VigilOption options[] = {
    {VIGIL_OPTION_DURATION(Tampering, after, 10), .max = 86400,
     .help = "How long a change must last; a passing lorry is shorter"},
    {VIGIL_OPTION_DOUBLE(Tampering, contrast, 4), .min = 0.1, .max = 128,
     .help = "Standard deviation of luma under which the lens counts as covered"},
    {VIGIL_OPTION_DOUBLE(Tampering, likeness, 0.4), .min = -1, .max = 1,
     .help = "Correlation with the usual view under which the camera counts as moved"},
    {},
};

static const VigilOutputSpec outputs[] = {
    [FRAMES] = {"frames", "Every tuple, unchanged"},
    [EVENTS] = {"events", "One tuple for each change", .own_schema = true},
    {},
};

static const VigilFieldSpec fields[] = {
    {VIGIL_READS(Tampering, frame, BLOB), .help = "The picture"},
    {VIGIL_ADDS(Tampering, event, TEXT), .output = EVENTS, .help = "covered, uncovered or moved"},
    {VIGIL_ADDS(Tampering, since, TIME), .output = EVENTS, .help = "When the change began"},
    {},
};

/* Takes the mean out, so that a change of light is no change of view. */
static VigilError *look(VigilBlob *frame, double pattern[PIXELS]) {
    uint8_t luma[PIXELS];
    VIGIL_TRY(
        vigil_frame_render(frame, &(VigilView){.width = WIDTH, .height = HEIGHT}, luma, WIDTH));
    double sum = 0;
    for (int i = 0; i < PIXELS; i++)
        sum += luma[i];
    for (int i = 0; i < PIXELS; i++)
        pattern[i] = luma[i] - sum / PIXELS;
    return nullptr;
}

static double covariance(const double a[PIXELS], const double b[PIXELS]) {
    double sum = 0;
    for (int i = 0; i < PIXELS; i++)
        sum += a[i] * b[i];
    return sum / PIXELS;
}

static Condition judge(const Tampering *self, const double pattern[PIXELS]) {
    double contrast = sqrt(covariance(pattern, pattern));
    if (contrast < self->contrast)
        return COVERED;
    double perfect = contrast * sqrt(covariance(self->usual, self->usual));
    return self->learned && covariance(pattern, self->usual) < self->likeness * perfect ? MOVED
                                                                                        : USUAL;
}

static void learn(Tampering *self, const double pattern[PIXELS], VigilTime time) {
    double seconds = fmax(0, (double)(time - self->last) / VIGIL_SECOND);
    double rate = self->learned ? fmin(1, seconds / LEARNING_SECONDS) : 1;
    for (int i = 0; i < PIXELS; i++)
        self->usual[i] += rate * (pattern[i] - self->usual[i]);
    self->learned = true;
}

static VigilError *report(Tampering *self, Condition seen, VigilTime time, VigilOutput *events) {
    static const char *const names[] = {
        [USUAL] = "uncovered", [COVERED] = "covered", [MOVED] = "moved"};
    self->differs = false;
    self->reported = seen == COVERED ? COVERED : USUAL;
    if (seen == MOVED)
        self->learned = false; /* the new view becomes the usual one */
    VigilTuple *event = vigil_output_new(events, time);
    vigil_tuple_set_text(event, self->event, names[seen]);
    vigil_tuple_set_time(event, self->since, self->differs_since);
    return vigil_output_emit(events, event);
}

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    Tampering *self = state;
    double pattern[PIXELS];
    VIGIL_TRY(look(vigil_tuple_blob(in, self->frame), pattern));
    VigilTime time = vigil_tuple_time(in, VIGIL_FIELD_TIME);
    Condition seen = judge(self, pattern);
    if (seen == USUAL)
        learn(self, pattern, time);
    self->last = time;

    if (!self->differs)
        self->differs_since = time;
    self->differs = seen != self->reported;
    if (self->differs && (double)(time - self->differs_since) >= self->after * VIGIL_SECOND)
        VIGIL_TRY(report(self, seen, time, vigil_output_select(out, EVENTS)));
    return vigil_output_pass(out, in);
}

const VigilOperator example_tampering = {
    .name = "tampering",
    .summary = "Say when a camera has been covered or moved",
    .concurrency = VIGIL_PER_CAMERA,
    .state_size = sizeof(Tampering),
    .options = options,
    .fields = fields,
    .outputs = outputs,
    .process = process,
};
