/* Messages of a cluster's edge, each a label, a line break and a body, with a zero byte between
 * them. A record that is taken must cross a second edge unchanged. */
#include "fuzz.h"

#include "plugins/nats/parts.h"
#include "plugins/nats/record.h"

/* Stands in for the spool, which only a sender uses. */
VigilError *spool_send(Spool *spool, const char *subject, const char *label, const void *bytes,
                       size_t length) {
    g_assert_not_reached();
}

/* Owned: a tuple with a field of each type, as a camera hands it out. */
static VigilTuple *new_tuple() {
    static VigilSchema *schema;
    if (!schema) {
        schema = vigil_schema_new();
        for (VigilType type = VIGIL_TYPE_BOOL; type <= VIGIL_TYPE_BLOB; type++)
            must(vigil_schema_add(schema, (char[]){'a' + type, 0}, type, nullptr));
    }
    VigilTuple *tuple = vigil_tuple_new(schema);
    vigil_tuple_set_text(tuple, VIGIL_FIELD_CAMERA, "gate");
    vigil_tuple_set_time(tuple, VIGIL_FIELD_TIME, 0);
    return tuple;
}

/* Owned, or nullptr if the record is refused or has no tuple. */
static VigilTuple *decode(VigilBlob *bytes) {
    Record record;
    VigilTuple *tuple = new_tuple();
    if (!succeeds(record_decode(bytes, &record)) || !record.has_tuple ||
        !succeeds(record_fill(&record, tuple)))
        g_clear_pointer(&tuple, vigil_tuple_unref);
    record_clear(&record);
    return tuple;
}

static void check_record(VigilBlob *bytes) {
    VigilTuple *tuple = decode(bytes);
    if (!tuple)
        return;
    check_tuple(tuple);
    g_autoptr(VigilBlob) sent = nullptr;
    if (succeeds(record_encode(0, tuple, &sent))) {
        VigilTuple *again = decode(sent);
        g_assert_nonnull(again);
        g_autofree char *before = vigil_tuple_json(tuple, nullptr, 0);
        g_autofree char *after = vigil_tuple_json(again, nullptr, 0);
        g_assert_cmpstr(before, ==, after);
        vigil_tuple_unref(again);
    }
    vigil_tuple_unref(tuple);
}

void fuzz_nats(const uint8_t *bytes, size_t length) {
    g_autofree char *all = g_malloc0(length + 1);
    if (length)
        memcpy(all, bytes, length);
    nats_Open(-1); /* a second call does nothing */
    Parts parts = {};
    uint64_t sequence = 0;
    for (const char *at = all; at < all + length; at += strlen(at) + 1) {
        g_auto(GStrv) pair = g_strsplit(at, "\n", 2);
        natsMsg *message;
        if (!pair[0] || !pair[1] ||
            natsMsg_Create(&message, "edge", nullptr, pair[1], (int)strlen(pair[1])) != NATS_OK)
            continue;
        natsMsgHeader_Set(message, "Nats-Msg-Id", pair[0]);
        g_autoptr(VigilBlob) record = nullptr;
        if (succeeds(parts_add(&parts, message, ++sequence, &record)) && record) {
            numbering_of(parts.id);
            check_record(record);
        }
    }
    parts_clear(&parts);
}
