window_tests += ['ui/stacks/test_dump.py', 'ui/stacks/test_live.py']
