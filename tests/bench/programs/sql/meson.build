executable('bench_expressions', 'expressions.c', dependencies: [vigil_dep, sqlite])
