unit_tests += ['samplers/test-judge', 'samplers/test-rate']
release_tests += ['samplers/test_fuzzer.py']

if get_option('fuzzers')
  executable('fuzz-trace', 'fuzz-trace.c', dependencies: core_dep,
             c_args: '-fsanitize=fuzzer', link_args: '-fsanitize=fuzzer')
endif
