unit_tests += ['samplers/test-judge', 'samplers/test-rate']
