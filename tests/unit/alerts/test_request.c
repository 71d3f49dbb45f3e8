/* The parts of a webhook's request: its login, its templates and its signature. */
#include <string.h>
#include <vigil/url.h>

#include "alerts/signature.h"
#include "alerts/template.h"
#include "support.h"

static void signs_as_the_standard_webhooks_vector_has_it(void **state) {
    g_autoptr(GBytes) key = nullptr;
    assert_fails(signature_key("whsec_not base64!", &key), "not base64");
    assert_ok(signature_key("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", &key));
    const char *text = "{\"test\": 2432232314}";
    g_autoptr(GBytes) body = g_bytes_new_static(text, strlen(text));
    g_autofree char *signature =
        signature_make(key, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, body);
    assert_string_equal(signature, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
}

static void values_are_escaped_for_where_they_land(void **state) {
    json_auto_t *event = json_pack("{ss sf s[ii] ss}", "note", "\"<é>\"\r\n&{{n}}", "n", 0.91,
                                   "box", 1, 2, "details", "{\"Car owner\":\"Bo\"}");
    const struct {
        Escaping escaping;
        const char *template, *expected;
    } cases[] = {
        {ESCAPE_JSON, "{\"a\":\"\\\"{{ note }}\"}", "{\"a\":\"\\\"\\\"<é>\\\"\\r\\n&{{n}}\"}"},
        {ESCAPE_JSON, "[{{note}},{{n}},{{box}},{{gone}}]",
         "[\"\\\"<é>\\\"\\r\\n&{{n}}\",0.91,[1,2],null]"},
        {ESCAPE_JSON, "{\"a\":{{n}}}", "{\"a\":0.91}"},
        {ESCAPE_JSON, "\"{{note|chat}}\"", "\"\\\"&lt;é&gt;\\\"\\r\\n&amp;{{n}}\""},
        {ESCAPE_URL, "?q={{note}}", "?q=%22%3C%C3%A9%3E%22%0D%0A%26%7B%7Bn%7D%7D"},
        {ESCAPE_MARKUP, "<a>{{note}}</a>", "<a>&quot;&lt;é&gt;&quot;\r\n&amp;{{n}}</a>"},
        {ESCAPE_HEADER, "{{note}}", "\"<é>\"  &{{n}}"},
        {ESCAPE_NOTHING, "{{details.car owner}}{{details.none}}{{gone}}", "Bo"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = template_render(cases[i].template, cases[i].escaping, event);
        assert_string_equal(text, cases[i].expected);
    }
}

static void a_wrong_template_is_refused(void **state) {
    VigilSchema *schema = vigil_schema_new();
    assert_ok(vigil_schema_add(schema, "crop", VIGIL_TYPE_BLOB, nullptr));
    const char *cases[][2] = {
        {"{{plat}}", "plat"},          {"{{camera|loud}}", "no filter 'loud'"},
        {"{{camera", "has no }}"},     {"{{crop}}", "set `picture: crop`"},
        {"{{picture}}", "the option"}, {"Seen at {{camera}}", "text/plain"},
        {"{{Camera}}", "as 'camera'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_fails(template_check(cases[i][0], ESCAPE_JSON, schema, false), cases[i][1]);
    assert_ok(template_check("{\"a\": [{{time}}, \"{{picture}}\"]}", ESCAPE_JSON, schema, true));
    vigil_schema_unref(schema);
}

static void a_login_is_taken_as_people_type_it(void **state) {
    const char *cases[][3] = {
        {"http://bo:p%40ss@host.test/a", "http://host.test/a", "p@ss"},
        {"http://bo:p@s/s#1@host.test:80/a@b", "http://host.test:80/a@b", "p@s/s#1"},
        {"mqtt://bo:100%@broker", "mqtt://broker", "100%"},
        {"http://host.test:80/to/bo@home", "http://host.test:80/to/bo@home", nullptr},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *user = nullptr, *password = nullptr;
        g_autofree char *bare = vigil_url_take_login(cases[i][0], &user, &password);
        assert_string_equal(bare, cases[i][1]);
        assert_int_equal(g_strcmp0(password, cases[i][2]), 0);
        assert_int_equal(g_strcmp0(user, password ? "bo" : nullptr), 0);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signs_as_the_standard_webhooks_vector_has_it),
        cmocka_unit_test(values_are_escaped_for_where_they_land),
        cmocka_unit_test(a_wrong_template_is_refused),
        cmocka_unit_test(a_login_is_taken_as_people_type_it),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
