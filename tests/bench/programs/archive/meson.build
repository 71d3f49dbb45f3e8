executable('archive-store', 'store.c', dependencies: [vigil_dep, glib, sqlite])
executable('archive-ask', 'ask.c', dependencies: [vigil_dep, glib])
