/* A plugin as it was written for ABI 1.0. Neither it nor the headers beside it may change. */
#include <vigil/plugin.h>

typedef struct {
    int64_t step, total;
    VigilField amount, sum, final;
} Sum;

static const VigilOption options[] = {{VIGIL_OPTION_INT(Sum, step, 1)}, {0}};
static const VigilOutputSpec outputs[] = {{"each"}, {"end", .own_schema = true}, {0}};
static const VigilFieldSpec fields[] = {
    {VIGIL_READS(Sum, amount, INT)},
    {VIGIL_ADDS(Sum, sum, INT)},
    {VIGIL_ADDS(Sum, final, INT), .output = 1},
    {0},
};

static VigilError *process(void *state, const VigilTuple *in, VigilOutput *out) {
    Sum *self = state;
    self->total += self->step * vigil_tuple_int(in, self->amount);
    VigilTuple *result = vigil_output_derive(out, in);
    vigil_tuple_set_int(result, self->sum, self->total);
    return vigil_output_emit(out, result);
}

static VigilError *finish(void *state, VigilOutput *out) {
    const Sum *self = state;
    VigilOutput *end = vigil_output_select(out, 1);
    VigilTuple *result = vigil_output_new(end, 0);
    vigil_tuple_set_int(result, self->final, self->total);
    return vigil_output_emit(end, result);
}

static const VigilOperator sum = {
    .name = "old_sum",
    .concurrency = VIGIL_PER_CAMERA,
    .state_size = sizeof(Sum),
    .options = options,
    .fields = fields,
    .outputs = outputs,
    .process = process,
    .finish = finish,
};

static VigilError *call(const VigilValue *arguments, VigilResult *result) {
    vigil_result_set(result, (VigilValue){VIGIL_TYPE_BOOL, .boolean = arguments[0].integer % 2});
    return NULL;
}

static const VigilFunction odd = {
    .name = "old_odd",
    .arguments = {{"number", VIGIL_TYPE_INT}},
    .result = VIGIL_TYPE_BOOL,
    .call = call,
};

const VigilPlugin vigil_plugin = {
    .abi = VIGIL_ABI,
    .name = "old",
    .operators = (const VigilOperator *const[]){&sum, NULL},
    .functions = (const VigilFunction *const[]){&odd, NULL},
};
