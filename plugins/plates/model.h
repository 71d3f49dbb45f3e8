/* An ONNX model with one input. Any thread; runs may overlap. */
#ifndef PLATES_MODEL_H
#define PLATES_MODEL_H

#include <vigil/error.h>

constexpr int MAX_RANK = 4;
constexpr int MAX_OUTPUTS = 2;
#define PROVIDER_HELP                                                                              \
    "ONNX Runtime execution provider: cpu, cuda, tensorrt, openvino, xnnpack, ..., if the "        \
    "installed runtime has it"

typedef struct {
    int rank;
    int64_t
        size[MAX_RANK]; /* in a model's own shapes, not positive where the model leaves it open */
} Shape;

typedef struct {
    char *path;
    Shape input, output;
    bool takes_bytes; /* else floats */
    struct OrtSession *session;
    char *input_name, *output_name;
} Model;

typedef struct {
    Shape shape;
    const float *values;
    struct OrtValue *owner;
} Tensor;

/* A nullptr `path` means the model that ships under the name `shipped`. Close it even on failure.
 */
VigilError *model_open(Model *model, const char *path, const char *shipped, const char *provider);
void model_close(Model *model);

/* Owned: a value from the model's metadata, or nullptr. */
char *model_metadata(const Model *model, const char *key);

/* Owned: says that the model's shapes are not those of `wanted`. */
VigilError *model_mismatch(const Model *model, const char *wanted);

/* `*output` is owned: the first output, for tensor_clear(). */
VigilError *model_run(const Model *model, const void *input, Shape shape, Tensor *output);

/* As model_run(), for the `count` outputs with these names, at most MAX_OUTPUTS. */
VigilError *model_run_for(const Model *model, const void *input, Shape shape,
                          const char *const *names, int count, Tensor *outputs);
void tensor_clear(Tensor *tensor);

/* The place of the largest of `count` values that lie `step` apart. */
int index_of_largest(const float *values, int count, size_t step);

/* To three places, which is all that a score means. */
double rounded_score(double score);

#endif
