#include <vigil/camera.h>
#include <vigil/log.h>

#include "support.h"

static void check_name(const char *source, const char *expected, const char *expected_rest) {
    const char *rest;
    g_autofree char *name = vigil_camera_name(source, &rest);
    assert_string_equal(name, expected);
    assert_string_equal(rest, expected_rest ? expected_rest : source);
}

static void a_leading_name_is_taken_off(void **state) {
    check_name("gate-2=clips/a.mp4", "gate-2", "clips/a.mp4");
    check_name("gate=gst:videotestsrc pattern=ball", "gate", "gst:videotestsrc pattern=ball");
    check_name("my gate=a.mp4", "my gate=a", nullptr);
}

static void the_default_is_the_stem_or_the_host(void **state) {
    check_name("clips/north.gate.mp4", "north.gate", nullptr);
    check_name("uploads/yard/", "yard", nullptr);
    check_name("file:///clips/a%20b.mp4", "a b", nullptr);
    check_name("/dev/video2", "video2", nullptr);
    check_name("gst:videotestsrc pattern=ball", "gst", nullptr);
    check_name("RTSP://camera.example:8554/main?channel=1", "camera.example-8554", nullptr);
    check_name("http://camera.example/to/me@home.example", "camera.example", nullptr);
}

static void no_part_of_a_password_reaches_a_name_or_a_message(void **state) {
    static const char *const passwords[] = {"plain-one", "p@ssw0rd",  "sl/ash?#1", "m@x/ed:up@",
                                            "100%sure",  "esc%40ped", "with space"};
    static const char *const hosts[] = {"192.0.2.7", "camera"};
    for (size_t i = 0; i < G_N_ELEMENTS(passwords); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(hosts); j++) {
            g_autofree char *url = g_strdup_printf("rtsp://admin:%s@%s/a", passwords[i], hosts[j]);
            check_name(url, hosts[j], nullptr);
        }
        g_autofree char *scrubbed = vigil_secret_scrub(passwords[i]);
        assert_string_equal(scrubbed, "***");
    }
}

static void a_password_in_the_path_is_a_secret(void **state) {
    check_name("rtsp://192.0.2.7/user=admin_password=tlJwpbo6_channel=1", "192.0.2.7", nullptr);
    g_autofree char *scrubbed = vigil_secret_scrub("tlJwpbo6");
    assert_string_equal(scrubbed, "***");
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_leading_name_is_taken_off),
        cmocka_unit_test(the_default_is_the_stem_or_the_host),
        cmocka_unit_test(no_part_of_a_password_reaches_a_name_or_a_message),
        cmocka_unit_test(a_password_in_the_path_is_a_secret),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
