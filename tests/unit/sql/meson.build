unit_tests = ['expression', 'flow']
