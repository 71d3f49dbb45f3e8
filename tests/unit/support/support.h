/* What every unit test includes: cmocka, GLib, and checks for Vigil's errors. */
#ifndef VIGIL_TEST_SUPPORT_H
#define VIGIL_TEST_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <vigil/error.h>

/* Both take the error. */
#define assert_ok(call) check_error((call), nullptr, __FILE__, __LINE__)
#define assert_fails(call, part_of_message)                                                        \
    check_error((call), (part_of_message), __FILE__, __LINE__)
void check_error(VigilError *error, const char *expected, const char *file, int line);

/* Owned: a path inside the checkout, such as "testdata/traffic.mp4". */
char *source_path(const char *name);

/* Owned: a path in a folder of this test program's own, which is removed at exit. */
char *scratch_path(const char *name);

/* Owned: as scratch_path(), having written `text` there. */
char *scratch_file(const char *name, const char *text);

#endif
