/* A function. `masked(plate)` gives '*****23', for a display or a log that others can see. */
#include <stdlib.h>
#include <string.h>
#include <vigil/function.h>

static VigilError *call(const VigilValue *arguments, VigilResult *result) {
    int64_t shown = arguments[1].type == VIGIL_TYPE_NULL ? 2 : arguments[1].integer;
    char *text = strdup(arguments[0].text);
    if (!text)
        return vigil_error_new("out of memory");
    char *start = text + strlen(text); /* of the result, which is built from its end */
    for (size_t i = strlen(text); i-- > 0;) {
        bool begins_character = (text[i] & 0xc0) != 0x80; /* in UTF-8 */
        if (shown > 0 || begins_character)
            *--start = shown > 0 ? text[i] : '*';
        shown -= shown > 0 && begins_character;
    }
    vigil_result_set(result, (VigilValue){VIGIL_TYPE_TEXT, .text = start});
    free(text);
    return nullptr;
}

const VigilFunction example_masked = {
    .name = "masked",
    .summary = "A text with * for all but its last two characters, or as many as are `shown`",
    .arguments = {{"text", VIGIL_TYPE_TEXT}, {"shown", VIGIL_TYPE_INT, .optional = true}},
    .result = VIGIL_TYPE_TEXT,
    .call = call,
};
