python_tests += ['agent/test_list.py', 'agent/test_run.py', 'agent/test_trust.py']
