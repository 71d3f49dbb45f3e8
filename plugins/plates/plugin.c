#include <vigil/plugin.h>

extern const VigilOperator vigil_operator_find_plates, vigil_operator_read_plate,
    vigil_operator_run_model;
extern const VigilFunction vigil_function_read_plate, vigil_function_read_plates;

static const VigilOperator *const operators[] = {
    &vigil_operator_find_plates, &vigil_operator_read_plate, &vigil_operator_run_model, nullptr};
static const VigilFunction *const functions[] = {&vigil_function_read_plate,
                                                 &vigil_function_read_plates, nullptr};

const VigilPlugin vigil_plugin = {VIGIL_ABI, "plates", operators, functions};
