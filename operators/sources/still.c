#include "still.h"

#include <string.h>
#include <sys/stat.h>
#include <vigil/exif.h>

#include "jpeg_stream.h"

bool has_extension(const char *path, const char *const *extensions) {
    const char *dot = strrchr(path, '.');
    for (; dot && *extensions; extensions++)
        if (g_ascii_strcasecmp(dot + 1, *extensions) == 0)
            return true;
    return false;
}

bool still_has_jpeg_name(const char *path) {
    return has_extension(path, (const char *const[]){"jpg", "jpeg", "jpe", "jfif", nullptr});
}

VigilError *still_open(const char *path, VigilBlob **jpeg) {
    g_autoptr(VigilBlob) file = nullptr;
    VIGIL_TRY(vigil_blob_open(path, VIGIL_MEDIA_JPEG, &file));
    uint8_t head[3];
    size_t length = MIN(vigil_blob_length(file), sizeof head);
    if (length == 0)
        return vigil_error_new("%s: the file is empty", path);
    VIGIL_TRY(vigil_blob_read(file, 0, head, length));
    if (!jpeg_begins(head, length))
        return vigil_error_new("%s: not a JPEG", path);
    *jpeg = g_steal_pointer(&file);
    return nullptr;
}

/* Year first, as cameras name their uploads: "gate_20270102030405123.jpg",
 * "2027-01-02 03.04.05.jpg", "20270102T030405Z.jpg". */
static bool time_in_name(const char *path, const char *time_zone, VigilTime *time) {
    static GRegex *pattern;
    if (g_once_init_enter(&pattern))
        g_once_init_leave(&pattern,
                          g_regex_new("(?<!\\d)(?<year>(?:19|20)\\d\\d)[-_.]?(\\d\\d)[-_.]?(\\d\\d)"
                                      "(?:[-_T ]| at )?(\\d\\d)[-_.:h]?(\\d\\d)[-_.:m]?(\\d\\d)"
                                      "(?:\\.?(\\d{6}|\\d{3}))?(?!\\d)(Z?)",
                                      G_REGEX_RAW, 0, nullptr));
    const char *slash = strrchr(path, '/');
    g_autoptr(GMatchInfo) match = nullptr;
    if (!g_regex_match(pattern, slash ? slash : path, 0, &match))
        return false;
    g_autofree char *text =
        g_match_info_expand_references(match, "\\1-\\2-\\3T\\4:\\5:\\6.\\g<7>0\\8", nullptr);
    g_autoptr(VigilError) error = vigil_time_parse(text, time_zone, time);
    return !error;
}

VigilTime still_modified(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return g_get_real_time();
    return status.st_mtim.tv_sec * VIGIL_SECOND + status.st_mtim.tv_nsec / 1000;
}

VigilTime still_time(const Input *input, const char *path, VigilBlob *jpeg) {
    VigilTime time;
    if (vigil_exif_time(jpeg, input->time_zone, &time) ||
        time_in_name(path, input->time_zone, &time))
        return time;
    return still_modified(path);
}
