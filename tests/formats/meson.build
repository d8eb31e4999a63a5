support_sources += files('describe.c', 'fuzz.c')
unit_tests += ['formats/test-read', 'formats/test-replay', 'formats/test-write']
python_tests += ['formats/test_dumps.py', 'formats/test_files.py', 'formats/test_real_tools.py']
python_tests += ['formats/test_other_profilers.py']
release_tests += ['formats/test_browser.py', 'formats/test_fuzzers.py', 'formats/test_more_tools.py']
release_tests += ['formats/test_pprof.py']
benchmarks += ['formats/bench_limits.py', 'formats/bench_reading.py']
if import('fs').is_dir(meson.project_source_root() / '../shared/samples')
  python_tests += ['formats/test_samples.py']
endif

if get_option('fuzzers')
  executable('fuzz-reader', 'fuzz-reader.c', 'fuzz.c', dependencies: core_dep,
             c_args: '-fsanitize=fuzzer', link_args: '-fsanitize=fuzzer')
endif
