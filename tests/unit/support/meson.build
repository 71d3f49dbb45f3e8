test_support = declare_dependency(
  link_with: static_library('test-support', 'support.c',
    include_directories: public_headers,
    dependencies: [glib, cmocka],
  ),
  sources: sanitizer_sources,
  include_directories: include_directories('.'),
  dependencies: [glib, cmocka, maths],
)
