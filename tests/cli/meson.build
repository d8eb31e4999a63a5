python_tests += ['cli/test_analyze.py', 'cli/test_convert.py']
