#include "archive/temporaries.h"
#include "archive/files.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    MEMORY_BUDGET = 16 << 20,
    LARGEST_COPY = 64 << 20 /* anything larger is in a file or a pack already */
};

struct Temporaries {
    GHashTable *blobs; /* by VigilHash */
    int64_t in_memory, in_file;
    File *file; /* counted, since a blob in it may outlive the statement */
};

typedef struct {
    File *file;
    int64_t offset;
} Spilled;

static guint hash_hash(const void *hash) {
    guint start;
    memcpy(&start, hash, sizeof start);
    return start;
}

static gboolean hashes_equal(const void *a, const void *b) {
    return memcmp(a, b, sizeof(VigilHash)) == 0;
}

Temporaries *temporaries_new() {
    Temporaries *set = g_new0(Temporaries, 1);
    set->blobs =
        g_hash_table_new_full(hash_hash, hashes_equal, g_free, (GDestroyNotify)vigil_blob_unref);
    return set;
}

static void release_file(File *file) {
    g_atomic_rc_box_release_full(file, (GDestroyNotify)file_close);
}

void temporaries_clear(Temporaries *set) {
    g_hash_table_remove_all(set->blobs);
    g_clear_pointer(&set->file, release_file);
    set->in_memory = set->in_file = 0;
}

void temporaries_free(Temporaries *set) {
    temporaries_clear(set);
    g_hash_table_unref(set->blobs);
    g_free(set);
}

void temporaries_hold(Temporaries *set, const VigilHash *hash, VigilBlob *blob) {
    g_hash_table_insert(set->blobs, g_memdup2(hash, sizeof *hash), vigil_blob_ref(blob));
}

VigilBlob *temporaries_find(Temporaries *set, const VigilHash *hash) {
    return g_hash_table_lookup(set->blobs, hash);
}

void temporaries_remove(Temporaries *set, const VigilHash *hash) {
    g_hash_table_remove(set->blobs, hash);
}

static VigilError *read_spilled(void *data, uint64_t offset, void *buffer, size_t length) {
    const Spilled *spilled = data;
    return file_read(spilled->file, spilled->offset + offset, buffer, length);
}

static void release_spilled(void *data) {
    release_file(((Spilled *)data)->file);
    g_free(data);
}

static VigilError *spill_piece(void *data, const uint8_t *bytes, size_t length) {
    Temporaries *set = data;
    set->in_file += length;
    return file_write(set->file, set->in_file - length, bytes, length);
}

static VigilError *spill(Temporaries *set, VigilBlob *blob, VigilBlob **copy) {
    static const VigilBlobBackend backend = {read_spilled, release_spilled};
    if (!set->file) {
        g_autofree char *path = g_build_filename(g_get_tmp_dir(), "vigil-XXXXXX", nullptr);
        int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
        if (descriptor < 0)
            return file_error(path);
        unlink(path);
        set->file = g_atomic_rc_box_new(File);
        *set->file = (File){g_steal_pointer(&path), descriptor};
    }
    int64_t offset = set->in_file;
    VIGIL_TRY(vigil_blob_stream(blob, 0, spill_piece, set));
    Spilled *spilled = g_new(Spilled, 1);
    *spilled = (Spilled){g_atomic_rc_box_acquire(set->file), offset};
    *copy =
        vigil_blob_lazy(vigil_blob_media_type(blob), vigil_blob_length(blob), &backend, spilled);
    return nullptr;
}

VigilError *temporaries_hold_copy(Temporaries *set, const VigilHash *hash, VigilBlob *blob) {
    uint64_t length = vigil_blob_length(blob);
    VigilBlob *copy = nullptr;
    if (length > LARGEST_COPY) {
        copy = vigil_blob_slice(blob, 0, length, nullptr);
    } else if (set->in_memory + length > MEMORY_BUDGET) {
        VIGIL_TRY(spill(set, blob, &copy));
    } else {
        VIGIL_TRY(vigil_blob_copy(blob, &copy));
        set->in_memory += length;
    }
    temporaries_hold(set, hash, copy);
    vigil_blob_unref(copy);
    return nullptr;
}
