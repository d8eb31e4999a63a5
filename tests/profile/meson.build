support_sources += files('../support/random-profile.c')
unit_tests += ['profile/test-diff', 'profile/test-properties', 'profile/test-queries']
python_tests += ['profile/test_compare.py', 'profile/test_qualnames.py', 'profile/test_speed.py']
