#include "names.h"

#include <string.h>

static GMutex lock;
static GQueue inputs; /* as `setup` left them */

/* During a reload, a stage and the one that replaces it both exist. */
static bool is_rival(const Input *a, const Input *b) {
    return strcmp(a->id, b->id) == 0 &&
           vigil_stage_pipeline(a->stage) == vigil_stage_pipeline(b->stage) &&
           strcmp(vigil_stage_name(a->stage), vigil_stage_name(b->stage)) != 0 &&
           strcmp(a->address->location, b->address->location) != 0;
}

void names_claim(Input *input) {
    const Address *address = input->address;
    bool chosen = input->id || address->named;
    input->id = input->id ? input->id : address->name;
    input->renamed = chosen;

    g_mutex_lock(&lock);
    for (const GList *other = inputs.head; other && !chosen; other = other->next)
        if (is_rival(input, other->data))
            input->id = vigil_stage_name(input->stage);
    g_queue_push_tail(&inputs, input);
    g_mutex_unlock(&lock);
}

void names_release(const Input *input) {
    g_mutex_lock(&lock);
    g_queue_remove(&inputs, input);
    g_mutex_unlock(&lock);
}
