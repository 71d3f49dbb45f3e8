#include "engine/output.h"
#include "core/schema.h"
#include "core/tuple.h"

VigilOutput *call_output(Call *call, int index) {
    call->outputs[index] = (VigilOutput){call, index};
    return &call->outputs[index];
}

static const Port *port_of(const VigilOutput *out) {
    return &out->call->stage->outputs[out->index];
}

VigilOutput *vigil_output_select(VigilOutput *out, int index) {
    g_assert(index >= 0 && index < out->call->stage->output_count);
    return call_output(out->call, index);
}

bool vigil_output_is_read(const VigilOutput *out) {
    return out->call->read_outputs >> out->index & 1;
}

VigilTuple *vigil_output_derive(VigilOutput *out, const VigilTuple *in) {
    if (port_of(out)->own_schema)
        g_error("%s: an output with its own schema needs vigil_output_new()",
                out->call->stage->name);
    return vigil_tuple_derive(in, port_of(out)->schema);
}

VigilTuple *tuple_at(const VigilSchema *schema, const VigilValue *base, VigilTime time) {
    VigilTuple *tuple = vigil_tuple_new(schema);
    tuple_set_base(tuple, base);
    vigil_tuple_set_time(tuple, VIGIL_FIELD_TIME, time);
    return tuple;
}

VigilTuple *vigil_output_new(VigilOutput *out, VigilTime time) {
    return tuple_at(port_of(out)->schema, out->call->base, time);
}

static VigilError *send(VigilOutput *out, VigilTuple *tuple) {
    Call *call = out->call;
    if (vigil_output_is_read(out) || !call->read_outputs) {
        call->accounted = true; /* the last stage of a graph discards nothing by being last */
        count(&call->stage->emitted, 1);
    } else {
        call->unread_output = out->index;
    }
    call->deliver(call, out->index, tuple);
    return nullptr;
}

VigilError *vigil_output_emit(VigilOutput *out, VigilTuple *tuple) {
    const Port *port = port_of(out);
    const VigilSchema *schema = vigil_tuple_schema(tuple);
    if (schema == port->schema || vigil_schema_equal(schema, port->schema))
        return send(out, tuple);
    vigil_tuple_unref(tuple);
    return vigil_error_new("emitted a tuple that was not made for the output '%s'", port->name);
}

VigilError *vigil_output_pass(VigilOutput *out, const VigilTuple *in) {
    const Port *port = port_of(out);
    bool adds_nothing = !port->own_schema && port->schema->count == vigil_tuple_schema(in)->count;
    return send(out, adds_nothing ? vigil_tuple_ref(in) : vigil_output_derive(out, in));
}

VigilError *vigil_output_discard(VigilOutput *out, const VigilTuple *in, const char *format, ...) {
    Call *call = out->call;
    call->accounted = true;
    count(&call->stage->discarded, 1);
    if (call->explain) {
        va_list values;
        va_start(values, format);
        g_autofree char *reason = g_strdup_vprintf(format, values);
        va_end(values);
        call->explain(call, in, reason);
    }
    return nullptr;
}

bool vigil_output_explains(const VigilOutput *out) {
    return out->call->explain;
}

void vigil_output_hold(VigilOutput *out, VigilTime time) {
    if (out->call->stage->op->concurrency != VIGIL_STATELESS)
        *out->call->hold = time;
}

const char *vigil_output_camera(const VigilOutput *out) {
    return out->call->base[VIGIL_FIELD_CAMERA].text;
}

VigilError *call_process(Call *call, Instance *instance, const VigilTuple *in) {
    const VigilOperator *op = call->stage->op;
    VigilOutput *out = call_output(call, 0);
    call->accounted = op->sink || op->tick; /* these may keep a tuple rather than discard it */
    call->unread_output = -1;
    count(&call->stage->received, 1);
    if (op->flush)
        instance->unflushed = true;
    VIGIL_TRY(op->process(instance->state, in, out));
    if (call->accounted)
        return nullptr;
    if (call->unread_output < 0)
        return vigil_output_discard(out, in, "it led to no output");
    return vigil_output_discard(out, in, "it went to the output '%s', which nothing reads",
                                call->stage->outputs[call->unread_output].name);
}

VigilError *call_tick(Call *call, Instance *instance, VigilTime time) {
    const VigilOperator *op = call->stage->op;
    return op->tick ? op->tick(instance->state, time, call_output(call, 0)) : nullptr;
}

VigilError *call_finish(Call *call, Instance *instance) {
    const VigilOperator *op = call->stage->op;
    return op->finish ? op->finish(instance->state, call_output(call, 0)) : nullptr;
}

void call_fail(Call *call, const VigilTuple *in, VigilError *error) {
    if (!error)
        return;
    VigilStage *stage = call->stage;
    int errors = stage->output_count - 1;
    VigilTuple *failed = vigil_tuple_derive(in, stage->outputs[errors].schema);
    vigil_tuple_set_text(failed, stage->error_field, vigil_error_message(error));
    call->deliver(call, errors, failed);
    stage_report_tuple(stage, in, error);
}
