#include "sheet.h"

#include "annotate.h"

constexpr int MAX_FIGURES = 1000;
constexpr int PICTURE_WIDTH = 280;

static const char head[] =
    "<!doctype html>\n<meta charset=\"utf-8\">\n<title>Mistakes</title>\n<style>\n"
    "body { font: 15px system-ui, sans-serif; margin: 2em }\n"
    "figure { display: inline-block; vertical-align: top; width: 280px; margin: 0 1em 1.5em 0 }\n"
    "img { width: 280px; height: 160px; object-fit: contain; background: #eee }\n"
    "code { font-size: 18px } small { color: #666; overflow-wrap: anywhere }\n</style>\n";

/* `*encoded` is owned: the box and its surroundings, or all for no box, as a JPEG in base 64. */
static VigilError *encode_crop(VigilBlob *frame, VigilBox box, char **encoded) {
    VigilView view = {VIGIL_RGB, vigil_box_grow(box, box.width / 4, box.height / 2), PICTURE_WIDTH};
    VigilBlob *crop = nullptr;
    g_autoptr(GBytes) jpeg = nullptr;
    VIGIL_TRY(vigil_frame_crop(frame, &view, &crop));
    VIGIL_TRY(encode_frame(crop, &jpeg));
    *encoded = g_base64_encode(g_bytes_get_data(jpeg, nullptr), g_bytes_get_size(jpeg));
    return nullptr;
}

static char *html_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_markup_escape_text(valid, -1);
}

VigilError *sheet_add(Sheet *sheet, const Still *still, const char *verdict, const Plate *label,
                      const Plate *read) {
    if (++sheet->count > MAX_FIGURES)
        return nullptr;
    g_autofree char *picture = nullptr;
    VIGIL_TRY(vigil_error_prefix(encode_crop(still->frame, (read ? read : label)->box, &picture),
                                 "%s", still->file));
    g_string_append_printf(
        sheet->figures,
        "<figure><img alt=\"\" src=\"data:image/jpeg;base64,%s\">\n<figcaption><b>%s</b>", picture,
        verdict);
    if (label && label->text[0])
        g_string_append_printf(sheet->figures, "<br><code>%s</code> in the label", label->text);
    if (read && read->text[0])
        g_string_append_printf(sheet->figures, "<br><code>%s</code> read, at %.2f", read->text,
                               read->confidence);
    g_autofree char *file = html_text(still->file);
    g_string_append_printf(sheet->figures, "<br><small>%s</small></figcaption></figure>\n", file);
    return nullptr;
}

VigilError *sheet_save(const Sheet *sheet, const char *folder, const char *path) {
    g_autofree char *title = html_text(folder);
    g_autofree char *page =
        g_strdup_printf("%s<h1>Mistakes in %s</h1>\n<p>%d of %d shown.</p>\n%s", head, title,
                        MIN(sheet->count, MAX_FIGURES), sheet->count, sheet->figures->str);
    return save_file(path, page, strlen(page));
}
