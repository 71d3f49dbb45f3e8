/* Linked into programs under ASan. GLib abandons the first quark table, which its constructor made,
 * when GStreamer outgrows it. No suppression can name that block, since the stack ends inside GLib,
 * so what libraries allocate before the program starts is left out of the leak check instead. */
#include <sanitizer/lsan_interface.h>

static void before_the_libraries() {
    __lsan_disable();
}

[[gnu::section(".preinit_array"), gnu::used]] static void (*const first)() = before_the_libraries;

[[gnu::constructor]] static void after_the_libraries() {
    __lsan_enable();
}
