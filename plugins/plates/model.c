#include "model.h"

#include <errno.h>
#include <glib.h>
#include <math.h>
#include <onnxruntime_c_api.h>
#include <stdlib.h>
#include <unistd.h>
#include <vigil/stage.h>

constexpr int API_VERSION = 20;
constexpr int MAX_INPUT_SIDE = 8192;

/* Made once, and kept for the life of the process. */
static const OrtApi *ort;
static OrtEnv *environment;
static OrtAllocator *allocator;
static const OrtMemoryInfo *memory;

static VigilError *check(OrtStatus *status) {
    if (!status)
        return nullptr;
    g_autofree char *message = g_strdup(ort->GetErrorMessage(status));
    ort->ReleaseStatus(status);
    return vigil_error_new("%s", g_strstrip(g_strdelimit(message, "\n", ' ')));
}

/* From 1.29, Microsoft's builds report to Microsoft as they start, unless this is set. It is set as
 * the plugin loads, before there are threads to read the environment. */
[[gnu::constructor]] static void forbid_telemetry() {
    g_setenv("ORT_DISABLE_TELEMETRY", "1", true);
}

static void *start_runtime(void *) {
    ort = OrtGetApiBase()->GetApi(API_VERSION);
    if (!ort)
        return vigil_error_new("ONNX Runtime is older than 1.%d", API_VERSION);
    VIGIL_TRY(check(ort->CreateEnv(ORT_LOGGING_LEVEL_FATAL, "vigil", &environment)));
    VIGIL_TRY(check(ort->DisableTelemetryEvents(environment)));
    VIGIL_TRY(check(ort->GetAllocatorWithDefaultOptions(&allocator)));
    return check(ort->AllocatorGetInfo(allocator, &memory));
}

/* The runtime calls them "CUDAExecutionProvider" and so on. */
static VigilError *check_provider(const char *provider) {
    char **names = nullptr;
    int count = 0;
    VIGIL_TRY(check(ort->GetAvailableProviders(&names, &count)));
    g_autoptr(GString) known = g_string_new("");
    bool found = false;
    for (int i = 0; i < count; i++) {
        g_autofree char *name =
            g_ascii_strdown(names[i], (gssize)(strlen(names[i]) - strlen("ExecutionProvider")));
        found |= g_ascii_strcasecmp(name, provider) == 0;
        g_string_append_printf(known, "%s%s", i ? ", " : "", name);
    }
    VIGIL_TRY(check(ort->ReleaseAvailableProviders(names, count)));
    return found ? nullptr : vigil_error_new("this ONNX Runtime has only %s", known->str);
}

static VigilError *append_provider(OrtSessionOptions *options, const char *provider) {
    g_autofree char *name = g_ascii_strup(provider, -1);
    if (g_str_equal(name, "CPU"))
        return nullptr;
    VIGIL_TRY(check_provider(provider));
    if (g_str_equal(name, "CUDA")) {
        const OrtCUDAProviderOptions cuda = {.gpu_mem_limit = SIZE_MAX,
                                             .cudnn_conv_algo_search =
                                                 OrtCudnnConvAlgoSearchHeuristic,
                                             .do_copy_in_default_stream = 1};
        return check(ort->SessionOptionsAppendExecutionProvider_CUDA(options, &cuda));
    }
    if (g_str_equal(name, "TENSORRT")) {
        OrtTensorRTProviderOptionsV2 *tensorrt = nullptr;
        VIGIL_TRY(check(ort->CreateTensorRTProviderOptions(&tensorrt)));
        OrtStatus *status =
            ort->SessionOptionsAppendExecutionProvider_TensorRT_V2(options, tensorrt);
        ort->ReleaseTensorRTProviderOptions(tensorrt);
        return check(status);
    }
    const char *spelling = g_str_equal(name, "OPENVINO") ? "OpenVINO" : name;
    return check(
        ort->SessionOptionsAppendExecutionProvider(options, spelling, nullptr, nullptr, 0));
}

static VigilError *create_session(Model *model, OrtSessionOptions *options, const char *provider) {
    /* The engine already runs a frame on every core. */
    VIGIL_TRY(check(ort->SetIntraOpNumThreads(options, 1)));
    /* A memory plan is kept for each input size, and moving regions have thousands of sizes. */
    VIGIL_TRY(check(ort->DisableMemPattern(options)));
    /* Its own heap only ever grows, while ours lends the same memory to pictures in between. */
    VIGIL_TRY(check(ort->DisableCpuMemArena(options)));
    VIGIL_TRY(vigil_error_prefix(append_provider(options, provider),
                                 "provider '%s' is not available", provider));
    return vigil_error_prefix(
        check(ort->CreateSession(environment, model->path, options, &model->session)),
        "not a usable ONNX model");
}

static VigilError *read_shape(const OrtTensorTypeAndShapeInfo *info, Shape *shape) {
    size_t rank = 0;
    VIGIL_TRY(check(ort->GetDimensionsCount(info, &rank)));
    if (rank > MAX_RANK)
        return vigil_error_new("a tensor has %zu dimensions, and %d is the most", rank, MAX_RANK);
    *shape = (Shape){.rank = (int)rank};
    return check(ort->GetDimensions(info, shape->size, rank));
}

/* Takes `type`. */
static VigilError *read_type(OrtTypeInfo *type, Shape *shape, ONNXTensorElementDataType *element) {
    const OrtTensorTypeAndShapeInfo *info = nullptr;
    VigilError *error = check(ort->CastTypeInfoToTensorInfo(type, &info));
    if (!error && !info)
        error = vigil_error_new("the model's input and output must be tensors");
    if (!error)
        error = check(ort->GetTensorElementType(info, element));
    if (!error)
        error = read_shape(info, shape);
    ort->ReleaseTypeInfo(type);
    return error;
}

static VigilError *describe(Model *model) {
    size_t inputs = 0;
    VIGIL_TRY(check(ort->SessionGetInputCount(model->session, &inputs)));
    if (inputs != 1)
        return vigil_error_new("the model has %zu inputs; it must take only a picture", inputs);
    OrtTypeInfo *type = nullptr;
    ONNXTensorElementDataType input = 0;
    ONNXTensorElementDataType output = 0;
    VIGIL_TRY(check(ort->SessionGetInputTypeInfo(model->session, 0, &type)));
    VIGIL_TRY(read_type(type, &model->input, &input));
    VIGIL_TRY(check(ort->SessionGetOutputTypeInfo(model->session, 0, &type)));
    VIGIL_TRY(read_type(type, &model->output, &output));
    model->takes_bytes = input == ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8;
    if ((!model->takes_bytes && input != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT) ||
        output != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT)
        return vigil_error_new("the model must take float32 or uint8, and give float32");
    for (int axis = 0; axis < model->input.rank; axis++)
        if (model->input.size[axis] > MAX_INPUT_SIDE)
            return vigil_error_new("the model's input is over %d pixels a side", MAX_INPUT_SIDE);
    VIGIL_TRY(check(ort->SessionGetInputName(model->session, 0, allocator, &model->input_name)));
    return check(ort->SessionGetOutputName(model->session, 0, allocator, &model->output_name));
}

static VigilError *load(Model *model, const char *provider) {
    static GOnce once = G_ONCE_INIT;
    const VigilError *failure = g_once(&once, start_runtime, nullptr);
    if (failure)
        return vigil_error_new("%s", vigil_error_message(failure));
    if (access(model->path, R_OK) != 0)
        return vigil_error_new("%s", g_strerror(errno));
    OrtSessionOptions *options = nullptr;
    VIGIL_TRY(check(ort->CreateSessionOptions(&options)));
    VigilError *error = create_session(model, options, provider);
    ort->ReleaseSessionOptions(options);
    return error ? error : describe(model);
}

VigilError *model_open(Model *model, const char *path, const char *shipped, const char *provider) {
    *model = (Model){.path = path ? g_strdup(path) : vigil_data_path(shipped)};
    return vigil_error_prefix(load(model, provider), "%s", model->path);
}

void model_close(Model *model) {
    if (model->session) {
        allocator->Free(allocator, model->input_name);
        allocator->Free(allocator, model->output_name);
        ort->ReleaseSession(model->session);
    }
    free(model->path);
    *model = (Model){};
}

char *model_metadata(const Model *model, const char *key) {
    OrtModelMetadata *metadata = nullptr;
    char *value = nullptr;
    ort->ReleaseStatus(ort->SessionGetModelMetadata(model->session, &metadata));
    if (metadata)
        ort->ReleaseStatus(
            ort->ModelMetadataLookupCustomMetadataMap(metadata, allocator, key, &value));
    ort->ReleaseModelMetadata(metadata);
    char *copy = g_strdup(value);
    allocator->Free(allocator, value);
    return copy;
}

static char *format_shape(Shape shape) {
    GString *text = g_string_new("");
    for (int axis = 0; axis < shape.rank; axis++) {
        g_string_append(text, axis ? "," : "");
        if (shape.size[axis] > 0)
            g_string_append_printf(text, "%" G_GINT64_FORMAT, shape.size[axis]);
        else
            g_string_append_c(text, '?');
    }
    return g_string_free(text, FALSE);
}

VigilError *model_mismatch(const Model *model, const char *wanted) {
    g_autofree char *input = format_shape(model->input);
    g_autofree char *output = format_shape(model->output);
    return vigil_error_new("%s: the model takes %s [%s] and gives [%s], so it is not %s",
                           model->path, model->takes_bytes ? "uint8" : "float32", input, output,
                           wanted);
}

static VigilError *unwrap(Tensor *tensor) {
    OrtTensorTypeAndShapeInfo *info = nullptr;
    VIGIL_TRY(check(ort->GetTensorTypeAndShape(tensor->owner, &info)));
    VigilError *error = read_shape(info, &tensor->shape);
    ort->ReleaseTensorTypeAndShapeInfo(info);
    return error ? error
                 : check(ort->GetTensorMutableData(tensor->owner, (void **)&tensor->values));
}

VigilError *model_run_for(const Model *model, const void *input, Shape shape,
                          const char *const *names, int count, Tensor *outputs) {
    size_t bytes = model->takes_bytes ? 1 : sizeof(float);
    for (int axis = 0; axis < shape.rank; axis++)
        bytes *= (size_t)shape.size[axis];
    const ONNXTensorElementDataType type = model->takes_bytes ? ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8
                                                              : ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;
    OrtValue *value = nullptr;
    OrtValue *results[MAX_OUTPUTS] = {};
    VigilError *error = check(ort->CreateTensorWithDataAsOrtValue(
        memory, (void *)input, bytes, shape.size, (size_t)shape.rank, type, &value));
    if (!error)
        error = check(ort->Run(model->session, nullptr, (const char *const *)&model->input_name,
                               (const OrtValue *const *)&value, 1, names, (size_t)count, results));
    ort->ReleaseValue(value);
    for (int i = 0; i < count; i++) {
        outputs[i] = (Tensor){.owner = results[i]};
        error = error ? error : unwrap(&outputs[i]);
    }
    for (int i = 0; error && i < count; i++)
        tensor_clear(&outputs[i]);
    return vigil_error_prefix(error, "%s", model->path);
}

VigilError *model_run(const Model *model, const void *input, Shape shape, Tensor *output) {
    return model_run_for(model, input, shape, (const char *const *)&model->output_name, 1, output);
}

void tensor_clear(Tensor *tensor) {
    ort->ReleaseValue(tensor->owner);
    *tensor = (Tensor){};
}

int index_of_largest(const float *values, int count, size_t step) {
    int best = 0;
    for (int i = 1; i < count; i++)
        if (values[i * step] > values[best * step])
            best = i;
    return best;
}

double rounded_score(double score) {
    return round(score * 1000) / 1000;
}
