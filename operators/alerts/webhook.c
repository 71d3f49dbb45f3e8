/* webhook: sends each tuple to a URL, as Standard Webhooks has it or as a template says. The outbox
 * keeps the event and not the request, so no secret of the config reaches the disk. */
#include <string.h>
#include <vigil/url.h>

#include "http.h"
#include "signature.h"
#include "template.h"

typedef struct {
    VigilOutbox *outbox; /* first, for VIGIL_OUTBOX_SINK */
    const char *url, *secret, *body, *content_type, *user, *password, *ca_file, *picture;
    const VigilNode *headers;
    int method, auth;
    VigilOutboxOptions delivery;

    char *address; /* the URL without its login */
    char *origin, *url_user, *url_password;
    GBytes *key;
    VigilField picture_field;

    Http *http;
} Webhook;

enum {
    METHOD_GET = 2,
    AUTH_DIGEST = 1,
};
static const char *const methods[] = {"POST", "PUT", "GET", nullptr};
static const char *const auths[] = {"basic", "digest", nullptr};

static const VigilOption options[] = {
    {VIGIL_OPTION_SECRET(Webhook, url), .required = true,
     .help = "Where to send; its path and query may hold `{{field}}`"},
    {VIGIL_OPTION_SECRET(Webhook, secret), .help = "Signs each request; `whsec_` and base64"},
    {VIGIL_OPTION_CHOICE(Webhook, method, methods), .help = "GET sends no body"},
    {VIGIL_OPTION_NODE(Webhook, headers), .help = "A map of headers; values may hold `{{field}}`"},
    {VIGIL_OPTION_TEXT(Webhook, body, nullptr),
     .help = "A template with `{{field}}`; by default the event's JSON"},
    {VIGIL_OPTION_TEXT(Webhook, content_type, "application/json"),
     .help =
         "Also decides how the body's values are escaped; `image/jpeg` sends the picture itself"},
    {VIGIL_OPTION_TEXT(Webhook, picture, nullptr),
     .help = "The field, such as `crop` or `frame`, to send as `picture`: a JPEG in base64"},
    {VIGIL_OPTION_TEXT(Webhook, user, nullptr),
     .help = "The login's name, if it is not in the URL"},
    {VIGIL_OPTION_SECRET(Webhook, password), .help = "The login's password"},
    {VIGIL_OPTION_CHOICE(Webhook, auth, auths), .help = "How to log in"},
    {VIGIL_OPTION_PATH(Webhook, ca_file), .help = "The certificate to trust, for a private server"},
    VIGIL_OUTBOX_OPTIONS(Webhook, delivery),
    {},
};

/* A Content-Type among the headers is the one that is sent, so it too decides the escaping. */
static const char *content_type(const Webhook *self) {
    for (int i = 0; i < vigil_node_count(self->headers); i++)
        if (!g_ascii_strcasecmp(vigil_node_key(self->headers, i), "content-type") &&
            vigil_node_text(vigil_node_at(self->headers, i)))
            return vigil_node_text(vigil_node_at(self->headers, i));
    return self->content_type;
}

static Escaping body_escaping(const Webhook *self) {
    const char *type = content_type(self);
    if (strcasestr(type, "json"))
        return ESCAPE_JSON;
    if (strcasestr(type, "urlencoded"))
        return ESCAPE_URL;
    return strcasestr(type, "xml") || strcasestr(type, "html") ? ESCAPE_MARKUP : ESCAPE_NOTHING;
}

static bool sends_image(const Webhook *self) {
    return !g_ascii_strcasecmp(content_type(self), VIGIL_MEDIA_JPEG);
}

static VigilError *check_url(Webhook *self, const VigilSchema *input) {
    vigil_secret_add_url(self->url);
    self->address = vigil_url_take_login(self->url, &self->url_user, &self->url_password);
    VIGIL_TRY(template_check(self->address, ESCAPE_URL, input, false));
    g_autofree char *sample = template_render(self->address, ESCAPE_URL, nullptr);
    VIGIL_TRY(http_origin(sample, &self->origin));
    const char *first = strstr(self->address, "{{");
    if (first && first <= self->address + strlen(self->origin))
        return vigil_error_new("a {{field}} may be in the URL's path or query, but not its host");
    return nullptr;
}

static VigilError *check_header(const char *name, const char *value, const VigilSchema *input) {
    if (!g_regex_match_simple("^[\\w!#$%&'*+.^`|~-]+\\z", name, G_REGEX_RAW, 0))
        return vigil_error_new("'%s' is not the name of a header", name);
    if (!value)
        return nullptr;
    if (g_regex_match_simple("auth|token|key|secret|pass|cookie", name, G_REGEX_CASELESS, 0)) {
        const char *token = strrchr(value, ' ');
        vigil_secret_add(token ? token + 1 : value);
    }
    if (strpbrk(value, "\r\n"))
        return vigil_error_new("the header '%s' has a line break", name);
    return template_check(value, ESCAPE_HEADER, input, false);
}

static VigilError *check_headers(const VigilNode *headers, const VigilSchema *input) {
    VigilNodeKind kind = vigil_node_kind(headers);
    if (kind != VIGIL_NODE_MAP && kind != VIGIL_NODE_NULL)
        return vigil_error_new("write headers as a map, such as {Title: Gate}");
    for (int i = 0; i < vigil_node_count(headers); i++) {
        const VigilNode *value = vigil_node_at(headers, i);
        if (vigil_node_kind(value) > VIGIL_NODE_SCALAR)
            return vigil_error_new("put the value of '%s' in quotes", vigil_node_key(headers, i));
        VIGIL_TRY(check_header(vigil_node_key(headers, i), vigil_node_text(value), input));
    }
    return nullptr;
}

static VigilError *check_body(const Webhook *self, const VigilSchema *input) {
    if (sends_image(self) && (self->body || !self->picture))
        return vigil_error_new("to send image/jpeg, set `picture` and no `body`");
    if (self->body && self->method == METHOD_GET)
        return vigil_error_new("a GET request has no body");
    return self->body ? template_check(self->body, body_escaping(self), input, self->picture)
                      : nullptr;
}

static VigilError *setup(void *state, VigilStage *stage) {
    Webhook *self = state;
    const VigilSchema *input = vigil_stage_input(stage);
    VIGIL_TRY(vigil_stage_blame(stage, "url", check_url(self, input)));
    VIGIL_TRY(vigil_stage_blame(stage, "headers", check_headers(self->headers, input)));
    VIGIL_TRY(vigil_stage_blame(stage, "body", check_body(self, input)));
    if (self->secret)
        VIGIL_TRY(vigil_stage_blame(stage, "secret", signature_key(self->secret, &self->key)));
    if (self->ca_file && !g_file_test(self->ca_file, G_FILE_TEST_IS_REGULAR))
        return vigil_stage_blame(stage, "ca_file",
                                 vigil_error_new("%s: there is no such file", self->ca_file));
    return vigil_outbox_picture_field(stage, self->picture, &self->picture_field);
}

static void teardown(void *state) {
    Webhook *self = state;
    g_free(self->address);
    g_free(self->origin);
    g_free(self->url_user);
    g_free(self->url_password);
    g_bytes_unref(self->key);
}

static GBytes *make_body(const Webhook *self, const VigilDelivery *delivery, json_t *event) {
    if (self->method == METHOD_GET)
        return g_bytes_new(nullptr, 0);
    if (sends_image(self))
        return g_bytes_new_static(delivery->picture, delivery->picture_length);
    g_autofree char *picture =
        delivery->picture ? g_base64_encode(delivery->picture, delivery->picture_length) : nullptr;
    json_object_set_new(event, "picture", picture ? json_string(picture) : json_null());
    char *text = self->body ? template_render(self->body, body_escaping(self), event)
                 : picture
                     ? g_strdup_printf("%.*s,\"picture\":\"%s\"}", (int)strlen(delivery->json) - 1,
                                       delivery->json, picture)
                     : g_strdup(delivery->json);
    return g_bytes_new_take(text, strlen(text));
}

static GPtrArray *make_headers(const Webhook *self, const char *id, const json_t *event,
                               GBytes *body) {
    GPtrArray *lines = g_ptr_array_new_null_terminated(4, g_free, true);
    int64_t now = g_get_real_time() / VIGIL_SECOND;
    g_ptr_array_add(lines, g_strconcat("webhook-id: ", id, nullptr));
    g_ptr_array_add(lines, g_strdup_printf("webhook-timestamp: %" G_GINT64_FORMAT, now));
    if (self->key) {
        g_autofree char *signature = signature_make(self->key, id, now, body);
        g_ptr_array_add(lines, g_strconcat("webhook-signature: ", signature, nullptr));
    }
    if (self->method != METHOD_GET && content_type(self) == self->content_type)
        g_ptr_array_add(lines, g_strconcat("Content-Type: ", self->content_type, nullptr));
    for (int i = 0; i < vigil_node_count(self->headers); i++) {
        const char *template = vigil_node_text(vigil_node_at(self->headers, i));
        g_autofree char *value = template_render(template ? template : "", ESCAPE_HEADER, event);
        if (*value)
            g_ptr_array_add(lines,
                            g_strconcat(vigil_node_key(self->headers, i), ": ", value, nullptr));
    }
    return lines;
}

static VigilError *deliver(void *data, VigilDelivery *delivery) {
    const Webhook *self = data;
    json_auto_t *event = json_loads(delivery->json, 0, nullptr);
    g_autofree char *url = template_render(self->address, ESCAPE_URL, event);
    g_autoptr(GBytes) body = make_body(self, delivery, event);
    g_autoptr(GPtrArray) headers = make_headers(self, delivery->id, event, body);
    HttpRequest request = {methods[self->method], url, (const char *const *)headers->pdata, body};
    return vigil_error_prefix(http_send(self->http, &request, delivery), "%s", self->origin);
}

static VigilError *open_sink(void *state, VigilStage *stage, const char *camera) {
    Webhook *self = state;
    HttpLogin login = {self->user ? self->user : self->url_user,
                       self->password ? self->password : self->url_password,
                       self->auth == AUTH_DIGEST, self->ca_file};
    self->http = http_new(&login);
    g_autofree char *destination = g_strjoin("\n", self->address, login.user, nullptr);
    self->outbox = vigil_outbox_new(stage, &(VigilOutboxSpec){&self->delivery, destination,
                                                              self->picture_field, deliver, self});
    return nullptr;
}

static void close_sink(void *state) {
    Webhook *self = state;
    vigil_outbox_free(self->outbox);
    http_free(self->http);
}

const VigilOperator vigil_operator_webhook = {
    .name = "webhook",
    .summary = "Send each event to a URL, until it is taken",
    VIGIL_OUTBOX_SINK,
    .state_size = sizeof(Webhook),
    .options = options,
    .setup = setup,
    .teardown = teardown,
    .open = open_sink,
    .close = close_sink,
};
