unit_tests += 'base/test-text'
