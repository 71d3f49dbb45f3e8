#include "listing.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <vigil/text.h>

#include "still.h"

static bool has_video_name(const char *name) {
    static const char *const extensions[] = {"mp4",  "m4v", "mov",  "mkv",  "webm",  "avi",
                                             "ts",   "mts", "m2ts", "mpg",  "mpeg",  "flv",
                                             "wmv",  "asf", "3gp",  "ogv",  "h264",  "h265",
                                             "hevc", "264", "265",  "mjpg", "mjpeg", nullptr};
    return has_extension(name, extensions);
}

static bool is_folder(const struct dirent *entry, const char *path) {
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

static VigilError *read_folder(Listing *listing, const char *folder) {
    DIR *entries = opendir(folder);
    if (!entries)
        return vigil_error_new("%s: %s", folder, g_strerror(errno));
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (entry->d_name[0] == '.')
            continue;
        g_autofree char *path = g_build_filename(folder, entry->d_name, nullptr);
        GPtrArray *list = is_folder(entry, path)      ? listing->folders
                          : still_has_jpeg_name(path) ? listing->jpegs
                          : has_video_name(path)      ? listing->videos
                                                      : nullptr;
        if (list)
            g_ptr_array_add(list, g_steal_pointer(&path));
        else
            listing->others++;
    }
    closedir(entries);
    return nullptr;
}

static int compare_numbers(gconstpointer a, gconstpointer b) {
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

VigilError *listing_read(Listing *listing, const char *folder, bool by_number) {
    *listing = (Listing){.jpegs = g_ptr_array_new_with_free_func(g_free),
                         .videos = g_ptr_array_new_with_free_func(g_free),
                         .folders = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(listing->folders, g_strdup(folder));
    VigilError *first_error = nullptr;
    for (guint i = 0; i < listing->folders->len; i++) {
        VigilError *error = read_folder(listing, listing->folders->pdata[i]);
        if (first_error)
            vigil_error_free(error);
        else
            first_error = error;
    }
    g_ptr_array_sort(listing->jpegs, by_number ? compare_numbers : vigil_text_order);
    g_ptr_array_sort(listing->videos, vigil_text_order);
    return first_error;
}

void listing_clear(Listing *listing) {
    g_clear_pointer(&listing->jpegs, g_ptr_array_unref);
    g_clear_pointer(&listing->videos, g_ptr_array_unref);
    g_clear_pointer(&listing->folders, g_ptr_array_unref);
}
