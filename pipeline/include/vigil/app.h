/* Embedding: a program pushes its own tuples into a stage whose operator is `app`, and receives
 * results through vigil_pipeline_listen(). Any thread, but calls for one camera must not overlap,
 * and a listener must not make them. */
#ifndef VIGIL_APP_H
#define VIGIL_APP_H

#include <vigil/pipeline.h>

VIGIL_BEGIN_DECLS

typedef struct VigilApp VigilApp;

/* `*app` is borrowed until the pipeline is freed or reloaded. */
VIGIL_API VigilError *vigil_app_find(VigilPipeline *pipeline, const char *stage, VigilApp **app);

/* The slot of one of the stage's `fields`, or VIGIL_FIELD_NONE. */
VIGIL_API VigilField vigil_app_field(const VigilApp *app, const char *name);

/* `*tuple` is owned: one to fill in and push. A camera begins with its first tuple. This call and
 * the next fail unless the pipeline has started and its input has not ended. */
VIGIL_API VigilError *vigil_app_tuple(VigilApp *app, const char *camera, VigilTime time,
                                      VigilTuple **tuple);

/* Takes `tuple`, also on failure. It waits for room, unless the stage is `live`, and may run cheap
 * stages and their listeners on this thread. */
VIGIL_API VigilError *vigil_app_push(VigilApp *app, VigilTuple *tuple);

/* Ends the input: open windows close, and vigil_pipeline_wait() then returns. */
VIGIL_API void vigil_app_end(VigilApp *app);

VIGIL_END_DECLS

#endif
