/* JSON lines, read by a running pipeline into fields of every type. */
#include "fuzz.h"

#include <vigil/pipeline.h>

static const char yaml[] =
    "stages:\n"
    "  jsonl:\n"
    "    path: lines.jsonl\n"
    "    time_zone: Europe/Madrid\n"
    "    plain: t\n"
    "    fields: {b: bool, i: int, d: double, t: text, w: time, x: box, c: blob}\n";

static void receive(void *data, const VigilTuple *tuple) {
    check_tuple(tuple);
}

void fuzz_jsonl(const uint8_t *bytes, size_t length) {
    /* A line may name a file, which must be one of the fuzzer's own. */
    if (!bytes || (memmem(bytes, length, "path", 4) && memchr(bytes, '/', length)))
        return;
    write_file("lines.jsonl", bytes, length);
    static VigilRegistry *registry;
    if (!registry)
        must(vigil_registry_new(&registry));
    VigilNode *config;
    VigilPipeline *pipeline;
    must(vigil_node_parse("fuzz", yaml, nullptr, &config));
    must(vigil_pipeline_new(registry, config, &(VigilSettings){.threads = 1}, &pipeline));
    must(vigil_pipeline_listen(pipeline, "jsonl", receive, nullptr));
    must(vigil_pipeline_start(pipeline));
    vigil_pipeline_wait(pipeline, -1);
    vigil_pipeline_free(pipeline);
}
