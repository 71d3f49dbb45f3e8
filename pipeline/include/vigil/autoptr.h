/* For code that uses GLib: included after <glib.h>, it lets g_autoptr() free Vigil's types. Without
 * GLib it adds nothing. */
#ifndef VIGIL_AUTOPTR_H
#define VIGIL_AUTOPTR_H

#include <vigil/archive.h>
#include <vigil/harness.h>
#include <vigil/registry.h>
#include <vigil/watchlist.h>

#ifdef G_DEFINE_AUTOPTR_CLEANUP_FUNC
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VigilArchive, vigil_archive_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VigilBlob, vigil_blob_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VigilError, vigil_error_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VigilHarness, vigil_harness_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VigilListEntry, vigil_list_entry_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VigilNode, vigil_node_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VigilRegistry, vigil_registry_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VigilRows, vigil_rows_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VigilWatchlist, vigil_watchlist_unref)
#endif

#endif
