/* Each of these sets a result and returns nullptr, so that a function can end with it. */
#ifndef VIGIL_FUNCTIONS_RESULTS_H
#define VIGIL_FUNCTIONS_RESULTS_H

#include <vigil/function.h>

static inline VigilError *give(VigilResult *result, VigilValue value) {
    vigil_result_set(result, value);
    return nullptr;
}

static inline VigilError *give_bool(VigilResult *result, bool value) {
    return give(result, (VigilValue){VIGIL_TYPE_BOOL, .boolean = value});
}

static inline VigilError *give_int(VigilResult *result, int64_t value) {
    return give(result, (VigilValue){VIGIL_TYPE_INT, .integer = value});
}

static inline VigilError *give_double(VigilResult *result, double value) {
    return give(result, (VigilValue){VIGIL_TYPE_DOUBLE, .number = value});
}

static inline VigilError *give_text(VigilResult *result, const char *value) {
    return give(result, (VigilValue){VIGIL_TYPE_TEXT, .text = value});
}

/* Takes `value`. */
static inline VigilError *give_blob(VigilResult *result, VigilBlob *value) {
    vigil_result_set(result, (VigilValue){VIGIL_TYPE_BLOB, .blob = value});
    vigil_blob_unref(value);
    return nullptr;
}

#endif
