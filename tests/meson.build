test_environment = environment({
  'VIGIL_SOURCE_DIR': meson.project_source_root(),
  'VIGIL_BUILD_DIR': meson.project_build_root(),
  'VIGIL_SANITIZE': get_option('b_sanitize'),
  'PYTHONDONTWRITEBYTECODE': '1',
  # GLib's own allocator would hide leaks and races from the sanitizers.
  'G_SLICE': 'always-malloc',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'leaks.supp',
})

# An area has any of unit/AREA/, system/AREA/ and bench/programs/AREA/, and is a Meson suite.
areas = [
  'core', 'engine', 'commands', 'image', 'sql', 'sinks', 'cameras', 'analysis', 'plates',
  'watchlist', 'alerts', 'archive', 'kit', 'web', 'cluster', 'limits',
]

# For the few tests of what libvigil does not export.
vigil_internals = declare_dependency(
  link_whole: [pipeline_library, operator_library],
  include_directories: [public_headers, private_headers],
)

subdir('unit/support')
pytest = find_program('pytest-3', 'pytest', required: get_option('tests'))

foreach area : areas
  # unit/AREA/meson.build sets these: NAME stands for test_NAME.c.
  unit_tests = []
  unit_sources = []
  unit_dependencies = [vigil_dep]
  if fs.exists('unit' / area / 'meson.build')
    subdir('unit' / area)
  endif
  foreach name : unit_tests
    program = executable('test_@0@_@1@'.format(area, name),
      'unit' / area / 'test_@0@.c'.format(name), unit_sources,
      dependencies: [test_support, unit_dependencies],
    )
    test(name, program, suite: [area, 'unit'], env: test_environment, timeout: 180)
  endforeach

  if pytest.found() and fs.is_dir('system' / area)
    test('commands', pytest,
      args: ['-q', '-rs', '-p', 'no:cacheprovider', meson.current_source_dir() / 'system' / area],
      suite: [area, 'system'],
      env: test_environment,
      timeout: 480,
      priority: 1,
    )
  endif

  if fs.exists('bench/programs' / area / 'meson.build')
    subdir('bench/programs' / area)
  endif
endforeach

subdir('fuzz')
