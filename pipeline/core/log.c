#include <glib.h>
#include <pthread.h>
#include <stdio.h>
#include <vigil/log.h>
#include <vigil/text.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VigilLogHandler current_handler;
static void *handler_data;

void vigil_log_set_handler(VigilLogHandler handler, void *data) {
    pthread_mutex_lock(&lock);
    current_handler = handler;
    handler_data = data;
    pthread_mutex_unlock(&lock);
}

void vigil_log(VigilLogLevel level, const char *format, ...) {
    static const char *const labels[] = {
        [VIGIL_LOG_INFO] = "", [VIGIL_LOG_WARNING] = "warning: ", [VIGIL_LOG_ERROR] = "error: "};
    va_list values;
    va_start(values, format);
    g_autofree char *raw = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *scrubbed = vigil_secret_scrub(raw);
    g_autofree char *printable = vigil_text_printable(scrubbed);
    g_autofree char *line = g_strconcat(labels[level], printable, nullptr);

    pthread_mutex_lock(&lock);
    if (current_handler)
        current_handler(level, line, handler_data);
    else
        fprintf(stderr, "%s\n", line);
    pthread_mutex_unlock(&lock);
}
