support_sources += files('listing.c')
unit_tests += ['process/test-jobs',  'process/test-runtime']
if import('fs').is_dir(meson.project_source_root() / '../shared/samples')
  unit_tests += 'process/test-samples'
endif
python_tests += 'process/test_ranks.py'
