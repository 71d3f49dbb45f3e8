#include "http.h"

#include <curl/curl.h>
#include <string.h>

struct Http {
    CURLM *multi; /* the only interface of libcurl that can be cancelled at once */
    CURL *easy;
    char cause[CURL_ERROR_SIZE];
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURLU, curl_url_cleanup)

VigilError *http_origin(const char *url, char **origin) {
    if (g_ascii_strncasecmp(url, "http://", 7) && g_ascii_strncasecmp(url, "https://", 8))
        return vigil_error_new("the URL must begin with http:// or https://");
    g_autoptr(CURLU) parsed = curl_url();
    CURLUcode code = curl_url_set(parsed, CURLUPART_URL, url, 0);
    if (code != CURLUE_OK)
        return vigil_error_new("the URL can't be read: %s", curl_url_strerror(code));
    const char *host = strstr(url, "://") + 3;
    *origin = g_strndup(url, host - url + strcspn(host, "/?#"));
    return nullptr;
}

static size_t ignore_body(char *bytes, size_t size, size_t count, void *data) {
    return size * count;
}

Http *http_new(const HttpLogin *login) {
    Http *http = g_new0(Http, 1);
    CURL *easy = http->easy = curl_easy_init();
    http->multi = curl_multi_init();
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L); /* a value of ".." stays a value */
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "Vigil");
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, http->cause);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, ignore_body);
    curl_easy_setopt(easy, CURLOPT_USERNAME, login->user);
    curl_easy_setopt(easy, CURLOPT_PASSWORD, login->password);
    curl_easy_setopt(easy, CURLOPT_HTTPAUTH, login->digest ? CURLAUTH_DIGEST : CURLAUTH_BASIC);
    if (login->ca_file)
        curl_easy_setopt(easy, CURLOPT_CAINFO, login->ca_file);
    return http;
}

void http_free(Http *http) {
    if (!http)
        return;
    curl_easy_cleanup(http->easy);
    curl_multi_cleanup(http->multi);
    g_free(http);
}

static CURLcode transfer(Http *http, int cancel_fd) {
    struct curl_waitfd cancel = {cancel_fd, CURL_WAIT_POLLIN};
    int running, queued;
    http->cause[0] = '\0';
    curl_multi_add_handle(http->multi, http->easy);
    while (curl_multi_perform(http->multi, &running) == CURLM_OK && running && !cancel.revents)
        curl_multi_poll(http->multi, &cancel, 1, 1000, nullptr);
    const CURLMsg *done = curl_multi_info_read(http->multi, &queued);
    CURLcode code = done ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl_multi_remove_handle(http->multi, http->easy);
    return code;
}

/* As opposed to the receiver or the login. 409 is how many say that they have it already. */
static bool is_about_the_event(long status) {
    return status == 400 || status == 409 || status == 413 || status == 414 || status == 415 ||
           status == 422 || status == 431;
}

/* The answer's body is left out, since it may repeat a secret. */
static VigilError *judge_answer(Http *http, CURLcode code, VigilDelivery *delivery) {
    long status = 0;
    curl_off_t retry_after = 0;
    curl_easy_getinfo(http->easy, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(http->easy, CURLINFO_RETRY_AFTER, &retry_after);
    /* Small devices cut their answers short, and a repeat would open the gate again. */
    if (status / 100 == 2)
        return nullptr;
    if (code != CURLE_OK)
        return vigil_error_new("%s", *http->cause ? http->cause : curl_easy_strerror(code));
    delivery->retry_after = (double)retry_after;
    delivery->refused = is_about_the_event(status);
    const char *hint = status / 100 == 3                ? "; redirects are not followed"
                       : status == 401 || status == 403 ? "; check the login or token"
                                                        : "";
    return vigil_error_new("the receiver answered %ld%s", status, hint);
}

VigilError *http_send(Http *http, const HttpRequest *request, VigilDelivery *delivery) {
    CURL *easy = http->easy;
    struct curl_slist *headers = curl_slist_append(nullptr, "Expect:");
    for (const char *const *line = request->headers; *line; line++)
        headers = curl_slist_append(headers, *line);
    curl_easy_setopt(easy, CURLOPT_URL, request->url);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, MAX((long)(delivery->seconds * 1000), 1L));
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
    if (strcmp(request->method, "GET") != 0) {
        size_t length;
        const void *body = g_bytes_get_data(request->body, &length);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)length);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, length ? body : "");
    }
    CURLcode code = transfer(http, delivery->cancel_fd);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, nullptr);
    curl_slist_free_all(headers);
    return judge_answer(http, code, delivery);
}
