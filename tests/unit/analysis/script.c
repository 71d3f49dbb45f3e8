#include "script.h"

int script_set_up(void **state) {
    Script *script = *state = g_new0(Script, 1);
    assert_ok(
        vigil_harness_new_named("track", nullptr,
                                "frame blob, box box, plate text, confidence double, readings "
                                "text, look_box box, zones blob, still bool, number int",
                                &script->harness));
    script->period = VIGIL_SECOND / 10;
    script->frame_period = VIGIL_SECOND / 25;
    script->said = g_string_new(nullptr);
    script_show(script, (Scene){});
    return 0;
}

int script_tear_down(void **state) {
    Script *script = *state;
    vigil_harness_free(script->harness);
    vigil_blob_unref(script->frame);
    vigil_blob_unref(script->zones);
    g_string_free(script->said, TRUE);
    g_free(script);
    return 0;
}

void script_show(Script *script, Scene scene) {
    vigil_blob_unref(script->frame);
    script->frame = scene_draw(scene);
}

static void note(Script *script, const char *output, const VigilTuple **latest) {
    for (const VigilTuple *event; (event = vigil_harness_pull(script->harness, output));) {
        const char *kind = vigil_harness_get(event, "event")->text;
        const char *sign = g_str_equal(kind, "visit")      ? "-"
                           : g_str_equal(kind, "sighting") ? "+"
                                                           : "~";
        const VigilValue *plate = vigil_harness_get(event, "plate");
        g_string_append_printf(script->said, "%s%s ", sign, plate->type ? plate->text : "?");
        *latest = event;
    }
}

static void tick(Script *script, VigilTime time) {
    script->ticked = MAX(script->ticked, time);
    assert_ok(vigil_harness_tick(script->harness, script->ticked));
    note(script, "sightings", &script->sighting);
    note(script, "visits", &script->visit);
}

static void push(Script *script, const Plate *plate, int step) {
    VigilHarness *harness = script->harness;
    VigilTuple *in = vigil_harness_tuple(harness, script->time);
    vigil_tuple_set_blob(in, vigil_harness_field(harness, "frame"), script->frame);
    vigil_tuple_set_blob(in, vigil_harness_field(harness, "zones"), script->zones);
    vigil_tuple_set_bool(in, vigil_harness_field(harness, "still"), script->still);
    vigil_tuple_set_box(in, vigil_harness_field(harness, "look_box"), script->look_box);
    vigil_tuple_set_int(in, vigil_harness_field(harness, "number"),
                        script->time / script->frame_period);
    if (plate->readings) {
        VigilBox box = {plate->x + step * plate->dx, plate->y + step * plate->dy,
                        plate->width ? plate->width : 80, 20};
        vigil_tuple_set_box(in, vigil_harness_field(harness, "box"), box);
        vigil_tuple_set_text(in, vigil_harness_field(harness, "readings"), plate->readings);
    }
    assert_ok(vigil_harness_push(harness, in));
}

void script_play(Script *script, int looks, const Plate *plates) {
    for (int step = 0; step < looks; step++) {
        for (const Plate *plate = plates; plate == plates || (plates->readings && plate->readings);
             plate++)
            push(script, plate, step);
        tick(script, script->time);
        script->time += script->period;
    }
}

void script_wait(Script *script, double seconds) {
    script->time += seconds * VIGIL_SECOND;
    tick(script, script->time - 1);
}

void script_end(Script *script) {
    tick(script, VIGIL_TIME_END);
}
