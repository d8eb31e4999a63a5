support_sources += files('../support/random-profile.c')
unit_tests += ['model/test-diff', 'model/test-properties', 'model/test-queries']
python_tests += ['model/test_compare.py', 'model/test_qualnames.py', 'model/test_speed.py']
