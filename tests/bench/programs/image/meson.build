executable('bench_views', 'views.c', dependencies: [vigil_dep, glib])
