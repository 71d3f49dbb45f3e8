/* Functions on text. */
#include <vigil/plate.h>

#include "cache.h"
#include "results.h"

static VigilError *compile_pattern(const char *pattern, void **regex) {
    if (!g_utf8_validate(pattern, -1, nullptr))
        return vigil_error_new("the pattern is not UTF-8");
    g_autoptr(GError) failure = nullptr;
    *regex = g_regex_new(pattern, 0, 0, &failure);
    return *regex ? nullptr : vigil_error_new("%s", failure->message);
}

static VigilError *regexp(const VigilValue *arguments, VigilResult *result) {
    static Cache patterns = {compile_pattern, (GBoxedCopyFunc)g_regex_ref,
                             (GDestroyNotify)g_regex_unref};
    g_autoptr(GRegex) regex = nullptr;
    VIGIL_TRY(cache_get(&patterns, arguments[0].text, (void **)&regex));
    g_autofree char *text = g_utf8_make_valid(arguments[1].text, -1);
    g_autoptr(GError) failure = nullptr;
    bool found = g_regex_match_full(regex, text, -1, 0, 0, nullptr, &failure);
    return failure ? vigil_error_new("%s", failure->message) : give_bool(result, found);
}

const VigilFunction vigil_function_regexp = {
    .name = "regexp",
    .summary =
        "Whether a Perl-style pattern is found in a text; also written `text REGEXP pattern`",
    .arguments = {{"pattern", VIGIL_TYPE_TEXT}, {"text", VIGIL_TYPE_TEXT}},
    .result = VIGIL_TYPE_BOOL,
    .call = regexp,
};

static VigilError *plate_key(const VigilValue *arguments, VigilResult *result) {
    char plate[VIGIL_PLATE_SIZE];
    if (!vigil_plate_normalise(arguments[0].text, plate))
        return nullptr;
    vigil_plate_fold(plate);
    return give_text(result, plate);
}

const VigilFunction vigil_function_plate_key = {
    .name = "plate_key",
    .summary = "A plate as watchlists compare it: upper case, no punctuation, O as 0 and I as 1",
    .arguments = {{"plate", VIGIL_TYPE_TEXT}},
    .result = VIGIL_TYPE_TEXT,
    .call = plate_key,
};
