/* A config, through all that `vigil check` does. Nothing is started. */
#include "fuzz.h"

#include <vigil/pipeline.h>

/* Setting up a stage reads the files that it names, and those must be the fuzzer's own. */
static bool reaches_outside(const VigilNode *node) {
    const char *text = vigil_node_text(node);
    if (text)
        return *text == '/' || *text == '~' || strstr(text, "..") || strstr(text, "=/") ||
               strstr(text, "=~") || strstr(text, "file:");
    for (int i = 0; i < vigil_node_count(node); i++)
        if (reaches_outside(vigil_node_at(node, i)))
            return true;
    return false;
}

void fuzz_config(const uint8_t *bytes, size_t length) {
    static const char list[] = "plate,note\nAB12CDE,wanted\n";
    write_file("list.csv", list, strlen(list));
    write_file("config.yaml", bytes, length);
    VigilNode *config;
    if (!succeeds(vigil_node_load("config.yaml", (const char *[]){"source=.", nullptr}, &config)))
        return;
    /* An alias outlives its pipeline, so each input needs a registry of its own. */
    VigilRegistry *registry;
    must(vigil_registry_new(&registry));
    VigilPipeline *pipeline;
    if (reaches_outside(config)) {
        vigil_node_free(config);
    } else if (succeeds(vigil_pipeline_new(registry, config, nullptr, &pipeline))) {
        vigil_status_free(vigil_pipeline_status(pipeline));
        vigil_pipeline_free(pipeline);
    }
    vigil_registry_free(registry);
}
