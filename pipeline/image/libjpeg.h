/* libjpeg with errors that return. Its own handler would end the process. */
#ifndef VIGIL_IMAGE_LIBJPEG_H
#define VIGIL_IMAGE_LIBJPEG_H

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>
#include <vigil/error.h>

typedef struct {
    struct jpeg_error_mgr manager;
    jmp_buf exit;
    VigilError *error;
    bool ran_out; /* the bytes ended before an end marker */
} JpegGuard;

/* For the `err` member of a codec. */
struct jpeg_error_mgr *jpeg_guard_init(JpegGuard *guard);

/* Runs `work`, which libjpeg may leave at any call, so it must own nothing but through `data`. */
VigilError *jpeg_guard_run(JpegGuard *guard, void (*work)(void *data), void *data);

/* Takes `error` and leaves the work with it. */
[[noreturn]] void jpeg_guard_fail(JpegGuard *guard, VigilError *error);

VigilError *jpeg_cut_short();

#endif
