/* The entry points of libFuzzer. FUZZ_TARGET in the environment names the target. */
#include "fuzz.h"

static FuzzFunction *target;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    target = fuzz_prepare(g_getenv("FUZZ_TARGET"));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    target(bytes, length);
    return 0;
}
