unit_tests = ['app']
if get_option('examples').allowed()
  unit_tests += 'examples'
endif

# The system tests build these as a user would. Here they meet our own warnings and linters.
static_library('kit-samples',
  files(
    '../../../pipeline/cli/kit/template/plugin.c',
    '../../../pipeline/cli/kit/template/tests/test_plugin.c',
    '../../system/kit/abi-1.0/old_plugin.c',
    '../../system/kit/embed.c',
  ),
  dependencies: [vigil_dep, cmocka],
)
