/* A folder, read once: its JPEGs, or if it has none, its videos. */
#include <math.h>

#include "kinds.h"
#include "listing.h"
#include "still.h"

typedef struct {
    bool begun;
    VigilTime origin;
} Sequence;

static VigilError *play_picture(Feed *feed, const char *path, guint index, Sequence *sequence) {
    const Input *input = feed->input;
    g_autoptr(VigilBlob) jpeg = nullptr;
    VIGIL_TRY(still_open(path, &jpeg));
    Packet packet = packet_of_jpeg(jpeg, 0);
    packet.file = path;
    packet.position = llround(index * (VIGIL_SECOND / input->fps));
    packet.first = !sequence->begun;
    if (packet.first)
        sequence->origin =
            input->start ? input->start_time : still_time(input, path, jpeg) - packet.position;
    sequence->begun = true;
    packet.time = sequence->origin + packet.position;
    return feed_packet(feed, &packet);
}

static void play_files(Feed *feed, const GPtrArray *paths, bool as_sequence) {
    Input *input = feed->input;
    Sequence sequence = {};
    input->parts = (int)paths->len;
    for (guint i = 0; i < paths->len && input_wait(input, 0); i++) {
        const char *path = paths->pdata[i];
        input->part = (int)i;
        vigil_stage_report(input->stage, as_sequence ? play_picture(feed, path, i, &sequence)
                                                     : file_play(feed, path));
        input_progress(input, 1);
    }
}

static void mention_unread(const char *path, const Listing *listing) {
    bool pictures = listing->jpegs->len > 0;
    guint unread = listing->others + (pictures ? listing->videos->len : 0);
    if (unread == 0)
        return;
    vigil_log(VIGIL_LOG_INFO, "%s: passing over %u %s not named as %s%s", path, unread,
              unread == 1 ? "file" : "files", pictures ? "JPEGs" : "videos",
              unread > listing->others ? "; to read its videos, give each as a source" : "");
}

VigilError *folder_play(Feed *feed, const char *path) {
    const Input *input = feed->input;
    g_auto(Listing) listing = {};
    g_autoptr(VigilError) unreadable = listing_read(&listing, path, input->fps > 0);
    bool pictures = listing.jpegs->len > 0;
    if (!pictures && listing.videos->len == 0)
        return unreadable ? g_steal_pointer(&unreadable)
                          : vigil_error_new("%s: the folder has no JPEGs and no videos", path);
    vigil_stage_report(input->stage, g_steal_pointer(&unreadable));
    if (!input->playback.rewound)
        mention_unread(path, &listing);
    play_files(feed, pictures ? listing.jpegs : listing.videos, pictures && input->fps > 0);
    return nullptr;
}
