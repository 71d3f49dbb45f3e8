#include "archive/pin.h"
#include "archive/files.h"
#include "archive/layout.h"

#include <fcntl.h>

struct Pin {
    File file;
};

static VigilError *open_format(const char *folder, File *file) {
    g_autofree char *path = g_build_filename(folder, FORMAT_FILE, nullptr);
    return file_open(file, path, O_RDONLY);
}

VigilError *pin_new(const char *folder, Pin **pin) {
    g_auto(File) file = {};
    VIGIL_TRY(open_format(folder, &file));
    if (fcntl(file.descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK}) != 0)
        return file_error(file.path);
    *pin = g_atomic_rc_box_new(Pin);
    (*pin)->file = (File){g_steal_pointer(&file.path), file.descriptor};
    return nullptr;
}

void pin_narrow(Pin *pin, int64_t generation) {
    struct flock earlier = {.l_type = F_UNLCK, .l_len = generation};
    if (generation > 0)
        fcntl(pin->file.descriptor, F_OFD_SETLK, &earlier);
}

Pin *pin_ref(Pin *pin) {
    return pin ? g_atomic_rc_box_acquire(pin) : nullptr;
}

static void close_pin(void *pin) {
    file_close(&((Pin *)pin)->file);
}

void pin_unref(Pin *pin) {
    if (pin)
        g_atomic_rc_box_release_full(pin, close_pin);
}

bool pin_is_held(const char *folder, int64_t generation) {
    g_auto(File) file = {};
    VigilError *error = open_format(folder, &file);
    struct flock probe = {.l_type = F_WRLCK, .l_start = generation, .l_len = 1};
    bool held =
        error || fcntl(file.descriptor, F_OFD_GETLK, &probe) != 0 || probe.l_type != F_UNLCK;
    vigil_error_free(error);
    return held;
}
