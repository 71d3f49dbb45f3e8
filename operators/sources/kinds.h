/* The kinds of source, one to a file. Each returns when its input ends or should stop. */
#ifndef VIGIL_SOURCES_KINDS_H
#define VIGIL_SOURCES_KINDS_H

#include "capture.h"
#include "feed.h"

/* These play their input once. Their errors name it. */
VigilError *file_play(Feed *feed, const char *path);
VigilError *folder_play(Feed *feed, const char *path);

/* `source` is sunk if floating. `file` may be nullptr. Errors name nothing. */
VigilError *video_play(Feed *feed, GstElement *source, const char *file);

/* These do all of a stage's run. */
VigilError *replay_run(Input *input);
VigilError *follow_run(Input *input);
VigilError *launch_run(Input *input);
VigilError *rtsp_run(Input *input);
VigilError *http_run(Input *input);
VigilError *url_run(Input *input);
VigilError *device_run(Input *input);

#endif
