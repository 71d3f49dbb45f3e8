/* A stage: one use of an operator in a pipeline. The handle is borrowed from `setup` until
 * `teardown`. Calls marked "setup" belong in that hook; any thread may make the others. */
#ifndef VIGIL_STAGE_H
#define VIGIL_STAGE_H

#include <vigil/function.h>
#include <vigil/option.h>
#include <vigil/schema.h>

VIGIL_BEGIN_DECLS

typedef struct VigilStage VigilStage;
typedef struct VigilPipeline VigilPipeline;

/* Borrowed from the stage. */
VIGIL_API const char *vigil_stage_name(const VigilStage *stage);

/* Borrowed from the stage: the fields that arrive. nullptr for a source. */
VIGIL_API const VigilSchema *vigil_stage_input(const VigilStage *stage);

/* Borrowed from the stage: the schema of an output. Fields may be added during setup. */
VIGIL_API VigilSchema *vigil_stage_output(VigilStage *stage, int index);

/* Setup: adds an output that begins with the input's fields, and gives its place. */
VIGIL_API VigilError *vigil_stage_add_output(VigilStage *stage, const char *name, int *index);

/* Setup: adds to an output the fields that a config declares, as a map of `NAME: TYPE`. */
VIGIL_API VigilError *vigil_stage_declare(VigilStage *stage, int output, const VigilNode *fields);

/* Setup: says that this source reads something finite, and so may wait for others to finish before
 * it starts. A thousand files then do not open a thousand decoders. */
VIGIL_API void vigil_stage_set_batch(VigilStage *stage);

/* Takes `error` and returns it pointing at the line of the config that sets `option`. nullptr stays
 * nullptr. */
VIGIL_API VIGIL_MUST_CHECK VigilError *vigil_stage_blame(const VigilStage *stage,
                                                         const char *option, VigilError *error);

/* Takes `error`, or nullptr: counts and logs a failure that the stage survives, such as one bad
 * file in a folder. The run ends with status 1. */
VIGIL_API void vigil_stage_report(VigilStage *stage, VigilError *error);

/* Borrowed from the stage. */
VIGIL_API VigilFunctions *vigil_stage_functions(const VigilStage *stage);

/* Borrowed. nullptr in a test harness. */
VIGIL_API VigilPipeline *vigil_stage_pipeline(const VigilStage *stage);

/* The number of workers, for a source that sizes its decoder. */
VIGIL_API int vigil_stage_threads(const VigilStage *stage);

/* Owned: the path of a file that ships with Vigil, such as "models/detector.onnx". */
VIGIL_API char *vigil_data_path(const char *name);

VIGIL_END_DECLS

#endif
