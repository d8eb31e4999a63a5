support_sources += files('captures.c')
unit_tests += ['store/test-interruption', 'store/test-secrets', 'store/test-writer']
python_tests += ['store/test_arguments.py', 'store/test_folder.py', 'store/test_traces.py',
                 'store/test_written.py']
release_tests += ['store/test_s3.py']
benchmarks += ['store/bench_opening.py']
if import('fs').is_dir(meson.project_source_root() / '../shared/samples')
  python_tests += ['store/test_samples.py']
endif
