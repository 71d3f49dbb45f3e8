/* Three small things to read and copy. Each needs only <vigil/...> and the C library. */
#include <vigil/plugin.h>

extern const VigilFunction example_masked;
extern const VigilOperator example_infrared, example_tampering;

const VigilPlugin vigil_plugin = {
    .abi = VIGIL_ABI,
    .name = "examples",
    .operators = (const VigilOperator *const[]){&example_infrared, &example_tampering, nullptr},
    .functions = (const VigilFunction *const[]){&example_masked, nullptr},
};
