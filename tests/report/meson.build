support_sources += files('drafts.c')
unit_tests += ['report/test-interruption', 'report/test-secrets', 'report/test-writer']
python_tests += ['report/test_folder.py']
