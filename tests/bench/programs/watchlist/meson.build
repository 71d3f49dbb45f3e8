executable('bench_lookup', 'lookup.c', dependencies: [vigil_dep, glib])
