#include "image/libjpeg.h"

#include <glib.h>
#include <jerror.h>

VigilError *jpeg_cut_short() {
    return vigil_error_new("the JPEG is cut short");
}

void jpeg_guard_fail(JpegGuard *guard, VigilError *error) {
    guard->error = error;
    longjmp(guard->exit, 1);
}

static void on_error(j_common_ptr codec) {
    static const char corrupt[] = "Corrupt JPEG data: ";
    JpegGuard *guard = (JpegGuard *)codec->err;
    if (guard->ran_out)
        jpeg_guard_fail(guard, jpeg_cut_short());
    char message[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, message);
    if (g_str_has_prefix(message, corrupt))
        jpeg_guard_fail(guard,
                        vigil_error_new("the JPEG is corrupt: %s", message + sizeof corrupt - 1));
    jpeg_guard_fail(guard, vigil_error_new("the JPEG cannot be %s: %s",
                                           codec->is_decompressor ? "decoded" : "made", message));
}

/* Lost picture data is only a warning to libjpeg, and good webcam frames warn too. */
static void on_message(j_common_ptr codec, int level) {
    switch (codec->err->msg_code) {
    case JWRN_JPEG_EOF:
        ((JpegGuard *)codec->err)->ran_out = true;
        break;
    case JWRN_HIT_MARKER:
    case JWRN_HUFF_BAD_CODE:
    case JWRN_ARITH_BAD_CODE:
    case JWRN_MUST_RESYNC:
    case JWRN_BOGUS_PROGRESSION:
        on_error(codec);
        break;
    default:
        break;
    }
}

struct jpeg_error_mgr *jpeg_guard_init(JpegGuard *guard) {
    *guard = (JpegGuard){};
    jpeg_std_error(&guard->manager);
    guard->manager.error_exit = on_error;
    guard->manager.emit_message = on_message;
    return &guard->manager;
}

VigilError *jpeg_guard_run(JpegGuard *guard, void (*work)(void *data), void *data) {
    if (setjmp(guard->exit) == 0)
        work(data);
    return guard->error;
}
