/* An HTTP camera: a stream of JPEGs, or a snapshot that is polled. What it sends tells which. */
#include <curl/curl.h>
#include <string.h>

#include "jpeg_stream.h"
#include "kinds.h"
#include "live.h"

constexpr double USUAL_POLLS = 2.0; /* a second */

enum {
    POLL_MILLISECONDS = 100,
    MOST_REDIRECTS = 5,
    RECEIVE_BUFFER = 128 << 10,
};

typedef struct {
    Live *live;
    CURLM *multi;
    CURL *request;
    char problem[CURL_ERROR_SIZE];
    double interval; /* between snapshots, in seconds */

    /* This response. */
    JpegStream stream;
    int frames;
    VigilError *error;
} Http;

static bool type_has(const Http *self, const char *part) {
    const char *type = nullptr;
    curl_easy_getinfo(self->request, CURLINFO_CONTENT_TYPE, &type);
    return type && strcasestr(type, part);
}

static bool is_stream(const Http *self) {
    return type_has(self, "multipart/") || type_has(self, "video/");
}

static bool is_other_video(const Http *self) {
    return (type_has(self, "video/") && !type_has(self, "jp")) || type_has(self, "mpegurl") ||
           type_has(self, "dash+xml");
}

static size_t receive(char *bytes, size_t one, size_t length, void *data) {
    Http *self = data;
    if (is_other_video(self))
        return 0;
    jpeg_stream_add(&self->stream, bytes, length);
    while (!self->error) {
        g_autoptr(VigilBlob) jpeg = jpeg_stream_next(&self->stream);
        if (!jpeg)
            return length;
        Packet packet = packet_of_jpeg(jpeg, g_get_real_time());
        self->frames++;
        self->error = live_packet(self->live, &packet);
    }
    return 0;
}

static void configure(Http *self, const Input *input) {
    CURL *request = self->request;
    curl_easy_setopt(request, CURLOPT_URL, input->address->location);
    curl_easy_setopt(request, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(request, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(request, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
    curl_easy_setopt(request, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(request, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(request, CURLOPT_USERAGENT, "Vigil");
    curl_easy_setopt(request, CURLOPT_BUFFERSIZE, (long)RECEIVE_BUFFER);
    curl_easy_setopt(request, CURLOPT_SSL_VERIFYPEER, input->verify_tls ? 1L : 0L);
    curl_easy_setopt(request, CURLOPT_SSL_VERIFYHOST, input->verify_tls ? 2L : 0L);
    curl_easy_setopt(request, CURLOPT_ERRORBUFFER, self->problem);
    curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(request, CURLOPT_WRITEDATA, self);
    if (input->user || input->password) {
        curl_easy_setopt(request, CURLOPT_HTTPAUTH, (long)(CURLAUTH_BASIC | CURLAUTH_DIGEST));
        curl_easy_setopt(request, CURLOPT_USERNAME, input->user ? input->user : "");
        curl_easy_setopt(request, CURLOPT_PASSWORD, input->password ? input->password : "");
    }
}

static VigilError *judge(const Http *self, CURLcode result) {
    long status = 0;
    curl_easy_getinfo(self->request, CURLINFO_RESPONSE_CODE, &status);
    if (result == CURLE_HTTP_RETURNED_ERROR)
        return vigil_error_new("HTTP status %ld%s", status,
                               status == 401 ? "; check the user and password" : "");
    if (result == CURLE_PEER_FAILED_VERIFICATION)
        return vigil_error_new("%s; `verify_tls: false` accepts it", self->problem);
    if (result != CURLE_OK)
        return vigil_error_new("%s", curl_easy_strerror(result));
    if (self->frames == 0 && !self->stream.in_frame && self->stream.broken == 0)
        return vigil_error_new("the answer holds no JPEG%s",
                               type_has(self, "html") ? ", but a web page" : "");
    return nullptr;
}

/* One request, to the end of its response. */
static VigilError *fetch(Http *self) {
    jpeg_stream_clear(&self->stream);
    self->frames = 0;
    curl_multi_add_handle(self->multi, self->request);
    int running = 1, queued;
    while (curl_multi_perform(self->multi, &running) == CURLM_OK && running &&
           live_wait(self->live, 0))
        curl_multi_poll(self->multi, nullptr, 0, POLL_MILLISECONDS, nullptr);

    const CURLMsg *done = curl_multi_info_read(self->multi, &queued);
    VigilError *error = g_steal_pointer(&self->error);
    if (!error && done && !is_other_video(self))
        error = judge(self, done->data.result);
    curl_multi_remove_handle(self->multi, self->request);
    return error;
}

static VigilError *fetch_all(Http *self, const Input *input) {
    double rest;
    do {
        int64_t began = g_get_monotonic_time();
        VIGIL_TRY(fetch(self));
        if (is_other_video(self))
            return url_connect(self->live, input);
        rest = self->interval - (double)(g_get_monotonic_time() - began) / VIGIL_SECOND;
    } while (!is_stream(self) && live_wait(self->live, 0) && live_wait(self->live, MAX(rest, 0)));
    return nullptr;
}

static VigilError *connect_once(Live *live, const Input *input) {
    Http self = {.live = live,
                 .multi = curl_multi_init(),
                 .request = curl_easy_init(),
                 .interval = 1 / (input->fps > 0 ? input->fps : USUAL_POLLS)};
    configure(&self, input);
    VigilError *error = fetch_all(&self, input);
    jpeg_stream_clear(&self.stream);
    curl_easy_cleanup(self.request);
    curl_multi_cleanup(self.multi);
    return error;
}

VigilError *http_run(Input *input) {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    return live_run(input, connect_once);
}
