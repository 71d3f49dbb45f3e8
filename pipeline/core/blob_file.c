/* Blobs whose bytes are in a file: a user's, or the temporary one behind a writer. */
#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vigil/blob.h>

enum { WRITER_MEMORY = 8 << 20, SNIFFED_BYTES = 512 };

static VigilError *system_error() {
    return vigil_error_new("%s", g_strerror(errno));
}

static VigilError *read_range(int descriptor, uint64_t offset, uint8_t *buffer, size_t length) {
    while (length) {
        ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor, buffer, length, (off_t)offset));
        if (count <= 0)
            return count ? system_error() : vigil_error_new("the file shrank while it was in use");
        buffer += count;
        offset += count;
        length -= count;
    }
    return nullptr;
}

/* It is opened for each read, so that a folder's worth of blobs holds no descriptors. */
typedef struct {
    char *path;
    struct stat seen;
} NamedFile;

static bool unchanged(const struct stat *a, const struct stat *b) {
    return a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static VigilError *read_named(void *data, uint64_t offset, void *buffer, size_t length) {
    const NamedFile *file = data;
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return vigil_error_prefix(system_error(), "%s", file->path);
    VigilError *error = read_range(descriptor, offset, buffer, length);
    struct stat now;
    if (!error && (fstat(descriptor, &now) != 0 || !unchanged(&file->seen, &now)))
        error = vigil_error_new("the file changed while it was in use");
    close(descriptor);
    return vigil_error_prefix(error, "%s", file->path);
}

static void release_named(void *data) {
    NamedFile *file = data;
    g_free(file->path);
    g_free(file);
}

static VigilError *guess_type(NamedFile *file, char **media_type) {
    uint8_t start[SNIFFED_BYTES];
    size_t length = MIN(sizeof start, (size_t)file->seen.st_size);
    VIGIL_TRY(read_named(file, 0, start, length));
    g_autofree char *content_type = g_content_type_guess(file->path, start, length, nullptr);
    *media_type = g_content_type_get_mime_type(content_type);
    return nullptr;
}

VigilError *vigil_blob_open(const char *path, const char *media_type, VigilBlob **blob) {
    static const VigilBlobBackend backend = {read_named, release_named};
    NamedFile file = {.path = (char *)path};
    if (stat(path, &file.seen) != 0)
        return vigil_error_prefix(system_error(), "%s", path);
    if (!S_ISREG(file.seen.st_mode))
        return vigil_error_new("%s: %s", path,
                               S_ISDIR(file.seen.st_mode) ? "a folder, not a file"
                                                          : "not a regular file");
    g_autofree char *guessed = nullptr;
    if (!media_type)
        VIGIL_TRY(guess_type(&file, &guessed));
    file.path = g_strdup(path);
    *blob = vigil_blob_lazy(media_type ? media_type : guessed, file.seen.st_size, &backend,
                            g_memdup2(&file, sizeof file));
    return nullptr;
}

struct VigilBlobWriter {
    char *media_type;
    GByteArray *memory; /* nullptr once the bytes have moved to `descriptor` */
    int descriptor;
    uint64_t length;
};

VigilBlobWriter *vigil_blob_writer_new(const char *media_type) {
    VigilBlobWriter *writer = g_new(VigilBlobWriter, 1);
    *writer = (VigilBlobWriter){g_strdup(media_type), g_byte_array_new(), -1, 0};
    return writer;
}

static VigilError *write_range(int descriptor, uint64_t offset, const uint8_t *bytes,
                               size_t length) {
    while (length) {
        ssize_t count = TEMP_FAILURE_RETRY(pwrite(descriptor, bytes, length, (off_t)offset));
        if (count < 0)
            return vigil_error_prefix(system_error(), "a temporary file in %s", g_get_tmp_dir());
        bytes += count;
        offset += count;
        length -= count;
    }
    return nullptr;
}

static VigilError *move_to_file(VigilBlobWriter *writer) {
    if (writer->descriptor < 0) {
        g_autofree char *path = g_build_filename(g_get_tmp_dir(), "vigil-XXXXXX", nullptr);
        writer->descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
        if (writer->descriptor < 0)
            return vigil_error_prefix(system_error(), "%s", path);
        unlink(path);
    }
    VIGIL_TRY(write_range(writer->descriptor, 0, writer->memory->data, writer->memory->len));
    g_clear_pointer(&writer->memory, g_byte_array_unref);
    return nullptr;
}

VigilError *vigil_blob_writer_append(VigilBlobWriter *writer, const void *bytes, size_t length) {
    if (writer->memory && writer->length + length > WRITER_MEMORY)
        VIGIL_TRY(move_to_file(writer));
    if (writer->memory)
        g_byte_array_append(writer->memory, bytes, length);
    else
        VIGIL_TRY(write_range(writer->descriptor, writer->length, bytes, length));
    writer->length += length;
    return nullptr;
}

void vigil_blob_writer_free(VigilBlobWriter *writer) {
    if (!writer)
        return;
    if (writer->descriptor >= 0)
        close(writer->descriptor);
    g_clear_pointer(&writer->memory, g_byte_array_unref);
    g_free(writer->media_type);
    g_free(writer);
}

static VigilError *read_written(void *data, uint64_t offset, void *buffer, size_t length) {
    return read_range(((VigilBlobWriter *)data)->descriptor, offset, buffer, length);
}

static void release_written(void *data) {
    vigil_blob_writer_free(data);
}

VigilBlob *vigil_blob_writer_finish(VigilBlobWriter *writer) {
    static const VigilBlobBackend backend = {read_written, release_written};
    return writer->memory ? vigil_blob_wrap(writer->media_type, writer->memory->data,
                                            writer->length, release_written, writer)
                          : vigil_blob_lazy(writer->media_type, writer->length, &backend, writer);
}

static VigilError *append_piece(void *writer, const uint8_t *bytes, size_t length) {
    return vigil_blob_writer_append(writer, bytes, length);
}

VigilError *vigil_blob_copy(VigilBlob *blob, VigilBlob **copy) {
    VigilBlobWriter *writer = vigil_blob_writer_new(vigil_blob_media_type(blob));
    VigilError *error = vigil_blob_stream(blob, 0, append_piece, writer);
    if (error)
        vigil_blob_writer_free(writer);
    else
        *copy = vigil_blob_writer_finish(writer);
    return error;
}
