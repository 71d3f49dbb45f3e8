unit_tests = ['app']
if get_option('examples').allowed()
  unit_tests += 'examples'
endif
