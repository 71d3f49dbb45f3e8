/* Where and when a list, or the whole stage, applies. */
#ifndef WATCHLIST_RULES_H
#define WATCHLIST_RULES_H

#include <vigil/option.h>
#include <vigil/time.h>

/* The members that a struct needs for RULE_OPTIONS. What is not given restricts nothing. */
#define RULE_MEMBERS const char *const *cameras, *const *zones, *const *directions, *const *hours

// clang-format off
#define RULE_OPTIONS(State)                                                                        \
    {VIGIL_OPTION_LIST(State, cameras), .help = "Only at these cameras"},                          \
    {VIGIL_OPTION_LIST(State, zones), .help = "Only in these zones"},                              \
    {VIGIL_OPTION_LIST(State, directions),                                                         \
     .help = "Only in these named directions, of which `unknown` is one"},                         \
    {VIGIL_OPTION_LIST(State, hours),                                                              \
     .help = "Only at these times of the camera's clock: `22:00-06:00`, `Mon-Fri 08:00-18:00`, "   \
             "`Sat`"}
// clang-format on

typedef struct Rules Rules;

typedef struct {
    const char *camera, *zone, *direction; /* the last two may be nullptr */
    VigilTime time;
    const char *time_zone;
} Circumstances;

/* `*rules` is owned, and borrows the lists, each of which may be nullptr. */
VigilError *rules_new(const char *const *cameras, const char *const *zones,
                      const char *const *directions, const char *const *hours, Rules **rules);
void rules_free(Rules *rules);

/* Static: the option that rules these circumstances out, or nullptr if none does. */
const char *rules_objection(const Rules *rules, const Circumstances *circumstances);

#endif
