#include "writer.h"

#include <errno.h>
#include <vigil/pipeline.h>

constexpr int BATCH_BYTES = 1 << 16;

Writer writer_open(VigilStage *stage, FILE *file, const char *name) {
    return (Writer){.stage = stage, .file = file, .name = name, .pending = g_string_new(nullptr)};
}

void writer_close(Writer *writer) {
    if (!writer->file)
        return;
    vigil_stage_report(writer->stage, writer_flush(writer));
    g_string_free(writer->pending, TRUE);
    if (writer->file != stdout)
        fclose(writer->file);
}

VigilError *writer_end_line(Writer *writer) {
    g_string_append_c(writer->pending, '\n');
    return writer->pending->len >= BATCH_BYTES ? writer_flush(writer) : nullptr;
}

VigilError *writer_flush(Writer *writer) {
    GString *pending = writer->pending;
    bool written =
        writer->reader_left || pending->len == 0 ||
        (fwrite(pending->str, pending->len, 1, writer->file) == 1 && fflush(writer->file) == 0);
    int cause = errno;
    g_string_truncate(pending, 0);
    if (written)
        return nullptr;
    clearerr(writer->file);
    if (cause != EPIPE)
        return vigil_error_new("%s: %s", writer->name, g_strerror(cause));
    writer->reader_left = true;
    VigilPipeline *pipeline = vigil_stage_pipeline(writer->stage);
    if (pipeline)
        vigil_pipeline_stop(pipeline);
    return nullptr;
}
