/* Speed, repeats and limits. */
#include "input.h"

/* A longer jump, as between two recordings, is played as this long. */
constexpr VigilTime LONGEST_GAP = 60 * VIGIL_SECOND;

bool input_wait(Input *input, double seconds) {
    Playback *playback = &input->playback;
    if (playback->deadline) {
        double left = (double)(playback->deadline - g_get_monotonic_time()) / VIGIL_SECOND;
        playback->stopped |= left <= 0;
        seconds = MIN(seconds, left);
    }
    playback->stopped = playback->stopped || !vigil_source_wait(input->engine, seconds);
    return !playback->stopped;
}

/* Returns how much later `time` is than all before it. */
static int64_t advance(Playback *playback, VigilTime time) {
    int64_t step = playback->packets > 0 ? time - playback->latest : 0;
    if (step > 0 || step < -LONGEST_GAP || playback->packets == 0)
        playback->latest = time;
    if (step > 0 || playback->packets == 0)
        playback->step = step > 0 ? MIN(step, LONGEST_GAP) : VIGIL_SECOND / USUAL_FPS;
    return CLAMP(step, 0, LONGEST_GAP);
}

static void keep_pace(Input *input, int64_t step) {
    Playback *playback = &input->playback;
    int64_t now = g_get_monotonic_time();
    /* After a stall it goes on at its speed, and does not rush to catch up. */
    playback->due = MAX(playback->due + (int64_t)((double)step / input->speed), now - VIGIL_SECOND);
    if (playback->packets == 0)
        playback->due = now;
    if (playback->due > now)
        input_wait(input, (double)(playback->due - now) / VIGIL_SECOND);
}

bool input_admit(Input *input, VigilTime *time, int64_t lead, uint64_t bytes, bool live) {
    Playback *playback = &input->playback;
    if (playback->rewound)
        playback->shift = playback->latest + playback->step - (*time - lead);
    playback->rewound = false;
    *time += playback->shift;

    int64_t step = live ? 0 : advance(playback, *time - lead);
    playback->played += step;
    playback->bytes += (int64_t)bytes;
    playback->stopped |=
        (input->max_size > 0 && playback->bytes > input->max_size) ||
        (input->duration > 0 && (double)playback->played >= input->duration * VIGIL_SECOND);
    if (input->speed > 0 && !live)
        keep_pace(input, step);
    playback->packets++;
    return !playback->stopped;
}

bool input_rewind(Input *input) {
    input->playback.rewound = true;
    return input->loop && input->playback.packets > 0 && input_wait(input, 0);
}

void input_go_live(Input *input) {
    if (input->duration > 0)
        input->playback.deadline =
            g_get_monotonic_time() + (int64_t)(input->duration * VIGIL_SECOND);
}

bool input_ran_out(const Input *input) {
    return input->playback.deadline && g_get_monotonic_time() >= input->playback.deadline;
}

void input_progress(const Input *input, double done) {
    if (!input->loop)
        vigil_source_progress(input->engine,
                              (input->part + CLAMP(done, 0, 1)) / MAX(input->parts, 1));
}
