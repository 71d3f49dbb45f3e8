#include "support.h"

#include <string.h>
#include <vigil/blob.h>

static void count_release(void *releases) {
    ++*(int *)releases;
}

static void a_slice_shares_the_bytes_and_keeps_them_alive(void **unused) {
    static const char bytes[] = "0123456789";
    int releases = 0;
    VigilBlob *whole = vigil_blob_wrap(VIGIL_MEDIA_TEXT, bytes, 10, count_release, &releases);
    VigilBlob *slice = vigil_blob_slice(whole, 7, 100, nullptr);
    vigil_blob_unref(whole);
    assert_int_equal(releases, 0);

    const uint8_t *seen;
    assert_ok(vigil_blob_bytes(slice, &seen));
    assert_ptr_equal(seen, bytes + 7);
    assert_int_equal(vigil_blob_length(slice), 3);
    char past_the_end[4];
    assert_fails(vigil_blob_read(slice, 0, past_the_end, 4), "past the end");
    assert_fails(vigil_blob_read(slice, UINT64_MAX, past_the_end, 2), "past the end");
    vigil_blob_unref(slice);
    assert_int_equal(releases, 1);
}

static VigilError *read_zeros(void *total, uint64_t offset, void *buffer, size_t length) {
    *(uint64_t *)total += length;
    memset(buffer, 0, length);
    return nullptr;
}

static void a_lazy_blob_loads_only_what_is_read(void **unused) {
    static const VigilBlobBackend backend = {read_zeros};
    uint64_t total = 0;
    VigilBlob *huge = vigil_blob_lazy(nullptr, UINT64_C(1) << 40, &backend, &total);
    VigilBlob *slice = vigil_blob_slice(huge, UINT64_C(1) << 39, 100, nullptr);
    assert_int_equal(total, 0);
    const uint8_t *bytes;
    assert_ok(vigil_blob_bytes(slice, &bytes));
    assert_ok(vigil_blob_bytes(slice, &bytes));
    assert_int_equal(total, 100);
    assert_fails(vigil_blob_bytes(huge, &bytes), "the limit is 1 GiB");
    vigil_blob_unref(slice);
    vigil_blob_unref(huge);
}

static void a_file_that_changes_is_an_error_but_a_copy_survives(void **unused) {
    g_autofree char *path = scratch_file("note.xml", "<?xml version='1.0'?><a/>");
    VigilBlob *file, *copy;
    assert_ok(vigil_blob_open(path, nullptr, &file));
    assert_int_equal(vigil_blob_kind(file), VIGIL_BLOB_XML);
    assert_ok(vigil_blob_copy(file, &copy));
    g_free(scratch_file("note.xml", "<?xml version='1.0'?><longer/>"));

    const uint8_t *bytes;
    assert_fails(vigil_blob_bytes(file, &bytes), "note.xml: the file changed");
    assert_ok(vigil_blob_bytes(copy, &bytes));
    assert_memory_equal(bytes + 21, "<a/>", 4);
    vigil_blob_unref(file);
    vigil_blob_unref(copy);
    assert_fails(vigil_blob_open("/no/such.jpg", nullptr, &file), "/no/such.jpg: No such file");
    assert_fails(vigil_blob_open("/", nullptr, &file), "a folder");
}

static void a_writer_gives_the_same_content_past_its_memory(void **unused) {
    enum { PIECE = 1000003, PIECES = 10 };
    g_autofree uint8_t *bytes = g_malloc(PIECE * PIECES);
    for (size_t i = 0; i < PIECE * PIECES; i++)
        bytes[i] = i % 251;
    VigilBlobWriter *writer = vigil_blob_writer_new(nullptr);
    for (size_t i = 0; i < PIECES; i++)
        assert_ok(vigil_blob_writer_append(writer, bytes + i * PIECE, PIECE));
    VigilBlob *blobs[] = {vigil_blob_writer_finish(writer),
                          vigil_blob_wrap(nullptr, bytes, PIECE * PIECES, nullptr, nullptr),
                          vigil_blob_wrap(nullptr, bytes, PIECE * PIECES - 1, nullptr, nullptr)};
    VigilHash hashes[3];
    for (size_t i = 0; i < G_N_ELEMENTS(blobs); i++) {
        assert_ok(vigil_blob_hash(blobs[i], &hashes[i]));
        vigil_blob_unref(blobs[i]);
    }
    assert_memory_equal(&hashes[0], &hashes[1], sizeof(VigilHash));
    assert_memory_not_equal(&hashes[0], &hashes[2], sizeof(VigilHash));
}

static void the_first_attachment_stays(void **unused) {
    static const int key;
    int first = 0, second = 0;
    VigilBlob *blob = vigil_blob_new(nullptr, "", 0);
    assert_null(vigil_blob_attached(blob, &key));
    assert_ptr_equal(vigil_blob_attach(blob, &key, &first, count_release), &first);
    assert_ptr_equal(vigil_blob_attach(blob, &key, &second, count_release), &first);
    assert_int_equal(second, 1);
    assert_int_equal(first, 0);
    vigil_blob_unref(blob);
    assert_int_equal(first, 1);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slice_shares_the_bytes_and_keeps_them_alive),
        cmocka_unit_test(a_lazy_blob_loads_only_what_is_read),
        cmocka_unit_test(a_file_that_changes_is_an_error_but_a_copy_survives),
        cmocka_unit_test(a_writer_gives_the_same_content_past_its_memory),
        cmocka_unit_test(the_first_attachment_stays),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
