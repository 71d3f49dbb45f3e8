/* The surroundings of one visit to a stage, which its hooks see as VigilOutput. */
#ifndef VIGIL_ENGINE_OUTPUT_H
#define VIGIL_ENGINE_OUTPUT_H

#include "engine/stage.h"

typedef struct Call Call;

struct VigilOutput {
    Call *call;
    int index;
};

struct Call {
    VigilStage *stage;
    const VigilValue *base; /* the camera's base fields */
    uint64_t read_outputs;  /* a bit for each */
    VigilTime *hold;
    void (*deliver)(Call *call, int output, VigilTuple *tuple);               /* takes the tuple */
    void (*explain)(Call *call, const VigilTuple *tuple, const char *reason); /* may be nullptr */
    void *context;
    VigilOutput *outputs; /* room for MAX_OUTPUTS, filled in when selected */

    bool accounted;    /* the current tuple has led to a delivery or a discard */
    int unread_output; /* where it went instead, or -1 */
};

VigilOutput *call_output(Call *call, int index);

/* Each runs the hook, if the operator has it. */
VigilError *call_process(Call *call, Instance *instance, const VigilTuple *in);
VigilError *call_tick(Call *call, Instance *instance, VigilTime time);
VigilError *call_finish(Call *call, Instance *instance);

/* Takes `error`, or nullptr: reports it, and sends `in` to the stage's `errors` output. */
void call_fail(Call *call, const VigilTuple *in, VigilError *error);

/* Owned: a tuple with these base fields and this time. */
VigilTuple *tuple_at(const VigilSchema *schema, const VigilValue *base, VigilTime time);

#endif
