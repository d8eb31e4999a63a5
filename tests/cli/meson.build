python_tests += ['cli/test_analyze.py', 'cli/test_convert.py', 'cli/test_manual.py',
                 'cli/test_verbose.py']
