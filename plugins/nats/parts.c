#include "parts.h"

#include <inttypes.h>
#include <string.h>

Numbering numbering_new() {
    return (Numbering){(uint64_t)g_random_int() << 31 | g_random_int() | 1, 0};
}

char *numbering_next(Numbering *numbering) {
    return g_strdup_printf("%" PRIu64 ".%" PRIu64, numbering->run, ++numbering->number);
}

/* Reads "A", the separator and "B". */
static bool read_pair(const char *text, char separator, uint64_t *a, uint64_t *b) {
    char *end;
    *a = g_ascii_strtoull(text, &end, 10);
    return *end == separator && g_ascii_string_to_unsigned(end + 1, 10, 1, G_MAXINT64, b, nullptr);
}

Numbering numbering_of(const char *id) {
    Numbering numbering;
    return read_pair(id, '.', &numbering.run, &numbering.number) ? numbering : (Numbering){};
}

typedef struct {
    Spool *spool;
    const char *subject, *id;
    uint64_t part, parts;
} Sending;

static VigilError *send_part(void *data, const uint8_t *bytes, size_t length) {
    Sending *sending = data;
    g_autofree char *label =
        g_strdup_printf("%s %" PRIu64 "/%" PRIu64, sending->id, ++sending->part, sending->parts);
    return spool_send(sending->spool, sending->subject, label, bytes, length);
}

VigilError *parts_send(Spool *spool, const char *subject, const char *id, VigilBlob *record) {
    Sending sending = {spool, subject, id, 0,
                       (vigil_blob_length(record) + PART_BYTES - 1) / PART_BYTES};
    return vigil_blob_stream(record, PART_BYTES, send_part, &sending);
}

void parts_clear(Parts *parts) {
    g_free(parts->id);
    vigil_blob_writer_free(parts->writer);
    *parts = (Parts){};
}

static void release_message(void *message) {
    natsMsg_Destroy(message);
}

VigilError *parts_add(Parts *parts, natsMsg *taken, uint64_t sequence, VigilBlob **record) {
    g_autoptr(natsMsg) message = taken;
    const char *label = nullptr;
    natsMsgHeader_Get(message, "Nats-Msg-Id", &label);
    const char *space = label ? strchr(label, ' ') : nullptr;
    uint64_t part, count;
    if (!space || !read_pair(space + 1, '/', &part, &count))
        return vigil_error_new("a message is not from a nats_sink");

    g_autofree char *id = g_strndup(label, space - label);
    if (g_strcmp0(id, parts->id) != 0) {
        parts_clear(parts);
        *parts = (Parts){g_steal_pointer(&id), sequence};
    }
    if (part != parts->received + 1)
        return nullptr;
    parts->received++;
    const char *bytes = natsMsg_GetData(message);
    size_t length = natsMsg_GetDataLength(message);
    if (count == 1) {
        *record =
            vigil_blob_wrap(nullptr, bytes, length, release_message, g_steal_pointer(&message));
        return nullptr;
    }
    if (!parts->writer)
        parts->writer = vigil_blob_writer_new(nullptr);
    VigilError *error = vigil_blob_writer_append(parts->writer, bytes, length);
    if (error)
        parts_clear(parts);
    else if (part == count)
        *record = vigil_blob_writer_finish(g_steal_pointer(&parts->writer));
    return error;
}
