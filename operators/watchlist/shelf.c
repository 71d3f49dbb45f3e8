#include "shelf.h"

#include "list.h"

const char *const match_modes[] = {"probable", "exact", nullptr};
static const char *const date_orders[] = {"auto", "day_first", "month_first", nullptr};

static const VigilOption list_options[] = {
    {VIGIL_OPTION_PATH(NamedList, file), .required = true},
    {VIGIL_OPTION_TEXT(NamedList, name, nullptr)},
    {VIGIL_OPTION_TEXT(NamedList, column, nullptr)},
    {VIGIL_OPTION_TEXT(NamedList, query, nullptr)},
    {VIGIL_OPTION_NODE(NamedList, fixed)},
    {VIGIL_OPTION_NODE(NamedList, only)},
    {VIGIL_OPTION_CHOICE(NamedList, dates, date_orders)},
    {VIGIL_OPTION_CHOICE(NamedList, match, match_modes)},
    {VIGIL_OPTION_DURATION(NamedList, cool_down, 0)},
    {VIGIL_OPTION_BOOL(NamedList, alert, true)},
    RULE_OPTIONS(NamedList),
    {},
};

static bool is_given(const VigilNode *node) {
    const char *text = vigil_node_text(node);
    return vigil_node_kind(node) != VIGIL_NODE_NULL && (!text || *text);
}

/* `*pairs` is owned, also on failure, and borrows its texts. */
static VigilError *to_pairs(const VigilNode *map, const char *example, const char *const **pairs) {
    if (!is_given(map))
        return nullptr;
    int count = vigil_node_count(map);
    const char **texts = g_new0(const char *, 2 * count + 1);
    *pairs = texts;
    bool fits = vigil_node_kind(map) == VIGIL_NODE_MAP;
    for (int i = 0; fits && i < count; i++) {
        texts[2 * i] = vigil_node_key(map, i);
        texts[2 * i + 1] = vigil_node_text(vigil_node_at(map, i));
        fits = texts[2 * i + 1];
    }
    return fits ? nullptr : vigil_node_blame(map, vigil_error_new("write it as %s", example));
}

static VigilError *configure(NamedList *list, const VigilNode *node, const NamedList *defaults) {
    if (vigil_node_kind(node) == VIGIL_NODE_SCALAR)
        list->file = vigil_node_path(node);
    else
        VIGIL_TRY(vigil_node_bind(node, list_options, list));
    if (!is_given(vigil_node_option(node, "match")))
        list->match = defaults->match;
    if (!is_given(vigil_node_option(node, "cool_down")))
        list->cool_down = defaults->cool_down;
    if (!is_given(vigil_node_option(node, "alert")))
        list->alert = defaults->alert;
    list->format = (VigilListFormat){list->column, list->dates, .query = list->query,
                                     .admits = list->match == MODE_EXACT || !list->alert};
    VIGIL_TRY(to_pairs(list->fixed, "fixed: {plate: 1-8, note: 9-40}", &list->format.fixed));
    VIGIL_TRY(to_pairs(list->only, "only: {Group: 1}", &list->format.only));
    return rules_new(list->cameras, list->zones, list->directions, list->hours, &list->rules);
}

static VigilError *add_list(Shelf *shelf, const VigilNode *node, const NamedList *defaults) {
    NamedList *list = &shelf->lists[shelf->count++];
    VIGIL_TRY(configure(list, node, defaults));
    VIGIL_TRY(live_new(list->file, &list->format, &list->live));
    if (!list->name) {
        g_autoptr(VigilWatchlist) loaded = live_get(list->live);
        list->name = list->default_name = g_strdup(loaded->info.name);
    }
    return nullptr;
}

/* False once the shelf is being freed. */
static bool await_next_poll(Shelf *shelf) {
    int64_t due = g_get_monotonic_time() + LIVE_POLL_MICROSECONDS;
    [[maybe_unused]] g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shelf->lock);
    while (!shelf->stopping)
        if (!g_cond_wait_until(&shelf->wake, &shelf->lock, due))
            return true;
    return false;
}

static void *follow_files(void *data) {
    Shelf *shelf = data;
    while (await_next_poll(shelf))
        for (int i = 0; i < shelf->count; i++)
            live_poll(shelf->lists[i].live);
    return nullptr;
}

VigilError *shelf_new(const VigilNode *lists, const NamedList *defaults, Shelf **shelf) {
    bool single = vigil_node_kind(lists) == VIGIL_NODE_MAP;
    int count = single ? 1 : vigil_node_count(lists);
    *shelf = g_new0(Shelf, 1);
    (*shelf)->lists = g_new0(NamedList, count);
    g_mutex_init(&(*shelf)->lock);
    g_cond_init(&(*shelf)->wake);
    for (int i = 0; i < count; i++) {
        const VigilNode *node = single ? lists : vigil_node_at(lists, i);
        if (is_given(node))
            VIGIL_TRY(vigil_node_blame(node, add_list(*shelf, node, defaults)));
    }
    /* Not only once a camera has a plate, which would meet the lists as they were at the start. */
    if ((*shelf)->count)
        (*shelf)->thread = g_thread_new("watchlists", follow_files, *shelf);
    return nullptr;
}

void shelf_free(Shelf *shelf) {
    if (!shelf)
        return;
    g_mutex_lock(&shelf->lock);
    shelf->stopping = true;
    g_cond_signal(&shelf->wake);
    g_mutex_unlock(&shelf->lock);
    if (shelf->thread)
        g_thread_join(shelf->thread);
    for (int i = 0; i < shelf->count; i++) {
        const NamedList *list = &shelf->lists[i];
        live_free(list->live);
        rules_free(list->rules);
        g_free((void *)list->format.fixed);
        g_free((void *)list->format.only);
        g_free(list->default_name);
    }
    g_mutex_clear(&shelf->lock);
    g_cond_clear(&shelf->wake);
    g_free(shelf->lists);
    g_free(shelf);
}
