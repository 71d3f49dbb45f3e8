executable('pass-through', 'pass_through.c', dependencies: [vigil_dep, glib])
