unit_tests = ['blob', 'tuple', 'text']
