/* Blobs, whole or by range, and never all in memory. */
#include "store.h"

constexpr int PIECE_BYTES = 256 << 10;

typedef struct {
    VigilBlob *blob;
    uint64_t at, end;
} Span;

static VigilError *next_piece(void *data, GString *piece) {
    Span *span = data;
    g_string_set_size(piece, MIN(span->end - span->at, PIECE_BYTES));
    span->at += piece->len;
    return vigil_blob_read(span->blob, span->at - piece->len, piece->str, piece->len);
}

static void free_span(void *data) {
    vigil_blob_unref(((Span *)data)->blob);
    g_free(data);
}

/* Reads one range. Several, or one that makes no sense, get the whole blob, as HTTP allows. */
static bool read_range(const char *header, uint64_t size, Span *span) {
    if (!header || !g_str_has_prefix(header, "bytes="))
        return false;
    g_auto(GStrv) ends = g_strsplit(header + strlen("bytes="), "-", 2);
    guint64 first = 0, last = G_MAXINT64;
    if (g_strv_length(ends) != 2 || (!*ends[0] && !*ends[1]) ||
        (*ends[0] && !g_ascii_string_to_unsigned(ends[0], 10, 0, G_MAXINT64, &first, nullptr)) ||
        (*ends[1] && !g_ascii_string_to_unsigned(ends[1], 10, first, G_MAXINT64, &last, nullptr)))
        return false;
    span->at = *ends[0] ? first : size - MIN(last, size);
    span->end = *ends[0] ? MIN(last + 1, size) : size;
    return true;
}

VigilError *reply_blob(Request *request, VigilBlob *blob) {
    SoupMessageHeaders *headers = soup_server_message_get_response_headers(request->message);
    uint64_t size = vigil_blob_length(blob);
    Span span = {blob, 0, size};
    reply_header(request, "Accept-Ranges", "bytes");
    if (read_range(request_header(request, "Range"), size, &span)) {
        if (span.at >= span.end) {
            g_autofree char *whole = g_strdup_printf("bytes */%" G_GUINT64_FORMAT, size);
            reply_header(request, "Content-Range", whole);
            return request_fail(request, SOUP_STATUS_REQUESTED_RANGE_NOT_SATISFIABLE,
                                vigil_error_new("the range is outside the blob"));
        }
        request->status = SOUP_STATUS_PARTIAL_CONTENT;
        soup_message_headers_set_content_range(headers, (goffset)span.at, (goffset)span.end - 1,
                                               (goffset)size);
    }
    soup_message_headers_set_content_length(headers, (goffset)(span.end - span.at));
    /* An archive may hold any file, and a page among them must not run as this site. */
    bool is_jpeg = strcmp(vigil_blob_media_type(blob), VIGIL_MEDIA_JPEG) == 0;
    vigil_blob_ref(blob);
    return reply_stream(request, is_jpeg ? VIGIL_MEDIA_JPEG : VIGIL_MEDIA_BINARY,
                        (Producer){next_piece, free_span, g_memdup2(&span, sizeof span)});
}

static VigilError *reply_lasting(Request *request, VigilBlob *blob) {
    if (!blob)
        return NOT_FOUND(request, "no such blob; it may have been pruned");
    reply_header(request, "Cache-Control", "private, max-age=3600");
    return reply_blob(request, blob);
}

VigilError *get_blob(Request *request) {
    VigilArchive *archive = nullptr;
    g_autoptr(VigilBlob) blob = nullptr;
    VIGIL_TRY(store_open(request, &archive));
    VIGIL_TRY(vigil_archive_blob(archive, request->arguments->pdata[0], &blob));
    return reply_lasting(request, blob);
}

VigilError *get_recent_picture(Request *request) {
    const Site *site = request->site;
    g_autoptr(VigilBlob) picture =
        live_event_picture(site->live, request->arguments->pdata[0], request->arguments->pdata[1]);
    g_autoptr(VigilBlob) jpeg = nullptr;
    if (picture)
        VIGIL_TRY(request_fail(request, SOUP_STATUS_INTERNAL_SERVER_ERROR,
                               vigil_frame_jpeg(picture, &jpeg)));
    return reply_lasting(request, jpeg);
}
