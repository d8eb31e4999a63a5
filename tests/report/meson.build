support_sources += files('drafts.c')
unit_tests += ['report/test-interruption', 'report/test-secrets', 'report/test-writer']
python_tests += ['report/test_arguments.py', 'report/test_folder.py', 'report/test_written.py']
benchmarks += ['report/bench_opening.py']
if import('fs').is_dir(meson.project_source_root() / '../shared/samples')
  python_tests += ['report/test_samples.py']
endif
