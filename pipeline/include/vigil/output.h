/* Outputs: where `process`, `tick` and `finish` send tuples. An output is borrowed for that call
 * and used on its thread. */
#ifndef VIGIL_OUTPUT_H
#define VIGIL_OUTPUT_H

#include <vigil/tuple.h>

VIGIL_BEGIN_DECLS

typedef struct VigilOutput VigilOutput;

/* A hook is given the first output. This is any other, by its place in the operator's outputs. */
VIGIL_API VigilOutput *vigil_output_select(VigilOutput *out, int index);

/* Whether any stage reads this output. Work for one that none reads can be skipped. */
VIGIL_API bool vigil_output_is_read(const VigilOutput *out);

/* Owned: the fields of the input tuple `in`, shared, and the added ones null. Not for an output
 * with its own schema. */
VIGIL_API VigilTuple *vigil_output_derive(VigilOutput *out, const VigilTuple *in);

/* Owned: the current camera's base fields with this time, and all others null. */
VIGIL_API VigilTuple *vigil_output_new(VigilOutput *out, VigilTime time);

/* Takes a tuple that was made for this output. Returns nullptr, so that a hook can end with it. */
VIGIL_API VigilError *vigil_output_emit(VigilOutput *out, VigilTuple *tuple);

/* Emits the borrowed input tuple `in` as it is. Returns nullptr. */
VIGIL_API VigilError *vigil_output_pass(VigilOutput *out, const VigilTuple *in);

/* Counts `in` as discarded here, with the values that decided for `--explain`. Returns nullptr. An
 * operator with no `tick` need not call it: a tuple that leads to nothing is counted anyway. */
VIGIL_API VigilError *vigil_output_discard(VigilOutput *out, const VigilTuple *in,
                                           const char *format, ...) VIGIL_PRINTF(3, 4);

/* Whether reasons are wanted, for one that is costly to put into words. */
VIGIL_API bool vigil_output_explains(const VigilOutput *out);

/* Keeps this camera's ticks downstream before `time`, while the operator holds tuples from then on
 * that it may yet emit. It lasts until changed; VIGIL_TIME_END lets go. */
VIGIL_API void vigil_output_hold(VigilOutput *out, VigilTime time);

/* Borrowed for the life of the process: the camera whose tuple or tick this is. */
VIGIL_API const char *vigil_output_camera(const VigilOutput *out);

VIGIL_END_DECLS

#endif
