/* One file: a JPEG, a run of JPEGs, or whatever GStreamer plays. */
#include <math.h>

#include "container.h"
#include "jpeg_stream.h"
#include "kinds.h"
#include "still.h"

enum { PIECE = 64 << 10 };

static VigilError *play_still(Feed *feed, const char *path) {
    const Input *input = feed->input;
    g_autoptr(VigilBlob) jpeg = nullptr;
    VIGIL_TRY(still_open(path, &jpeg));
    Packet packet = packet_of_jpeg(jpeg, still_time(input, path, jpeg));
    packet.file = path;
    packet.still = true;
    return feed_packet(feed, &packet);
}

static VigilError *play_found_jpegs(Feed *feed, const char *path, JpegStream *stream,
                                    int64_t *count) {
    const Input *input = feed->input;
    double step = VIGIL_SECOND / (input->fps > 0 ? input->fps : USUAL_FPS);
    for (;;) {
        g_autoptr(VigilBlob) jpeg = jpeg_stream_next(stream);
        if (!jpeg)
            return nullptr;
        int64_t position = llround((double)(*count + stream->broken) * step);
        Packet packet = packet_of_jpeg(jpeg, input->start_time + position);
        packet.file = path;
        packet.position = position;
        packet.first = (*count)++ == 0;
        VIGIL_TRY(feed_packet(feed, &packet));
    }
}

/* JPEGs end to end, with no container to give them a rate or a date. */
static VigilError *play_jpegs(Feed *feed, const char *path, VigilBlob *file) {
    uint64_t length = vigil_blob_length(file);
    g_auto(JpegStream) stream = {};
    g_autofree uint8_t *piece = g_malloc(PIECE);
    int64_t count = 0;
    for (uint64_t at = 0; at < length; at += PIECE) {
        if (!input_wait(feed->input, 0))
            return nullptr;
        size_t size = MIN(length - at, PIECE);
        VIGIL_TRY(vigil_blob_read(file, at, piece, size));
        jpeg_stream_add(&stream, piece, size);
        VIGIL_TRY(play_found_jpegs(feed, path, &stream, &count));
        input_progress(feed->input, (double)at / (double)length);
    }
    int broken = stream.broken + stream.in_frame;
    if (broken > 0)
        return vigil_error_new("%s: %d of its frames %s cut short", path, broken,
                               broken == 1 ? "is" : "are");
    return count > 0 ? nullptr : vigil_error_new("%s: it has no picture", path);
}

static VigilError *play_video(Feed *feed, const char *path, VigilBlob *file) {
    GstElement *source;
    VIGIL_TRY(gstreamer_make("filesrc", &source));
    g_object_set(source, "location", path, nullptr);
    container_lengthen_edits(file, source);
    g_autoptr(VigilError) error = video_play(feed, source, path);
    /* What a cut file still has is played, and the cut explains any other failure. */
    VIGIL_TRY(container_check(file));
    return g_steal_pointer(&error);
}

VigilError *file_play(Feed *feed, const char *path) {
    if (still_has_jpeg_name(path))
        return play_still(feed, path);
    g_autoptr(VigilBlob) file = nullptr;
    VIGIL_TRY(vigil_blob_open(path, VIGIL_MEDIA_BINARY, &file));
    uint8_t head[3];
    size_t length = MIN(vigil_blob_length(file), sizeof head);
    if (length == 0)
        return vigil_error_new("%s: the file is empty", path);
    VIGIL_TRY(vigil_blob_read(file, 0, head, length));

    bool jpeg = jpeg_begins(head, length), multipart = head[0] == '-';
    if ((jpeg || multipart) && has_extension(path, (const char *const[]){"mjpg", "mjpeg", nullptr}))
        return play_jpegs(feed, path, file);
    if (jpeg)
        return play_still(feed, path);
    return vigil_error_prefix(play_video(feed, path, file), "%s", path);
}
