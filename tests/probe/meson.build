python_tests += ['probe/test_run.py', 'probe/test_versions.py']
