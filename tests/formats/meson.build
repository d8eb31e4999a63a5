support_sources += files('fuzz.c')
unit_tests += ['formats/test-replay']

if get_option('fuzzers')
  executable('fuzz-reader', 'fuzz-reader.c', 'fuzz.c', dependencies: core_dep,
             c_args: '-fsanitize=fuzzer', link_args: '-fsanitize=fuzzer')
endif
