python_tests += ['probe/test_facts.py', 'probe/test_run.py', 'probe/test_safety.py',
                 'probe/test_states.py', 'probe/test_versions.py']
release_tests += ['probe/test_accuracy.py', 'probe/test_builds.py', 'probe/test_fuzzer.py']
if host_machine.cpu_family() == 'x86_64'
  release_tests += 'probe/test_machines.py'
endif
lone_tests += ['probe/test_accuracy.py']
benchmarks += ['probe/bench_probe.py']

programs += executable('misbehaving-probe', 'misbehave.c',
  objects: probe.extract_all_objects(recursive: false),
  include_directories: src_inc,
  c_args: '-fno-sanitize=all',
  link_args: ['-static', '-fno-sanitize=all', '-Wl,--wrap=runtime_find'],
)

if get_option('fuzzers')
  executable('fuzz-walker', 'fuzz-walker.c', walker_sources,
    include_directories: src_inc,
    c_args: '-fsanitize=fuzzer',
    link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=peek,--wrap=peek_int,--wrap=peek_byte'],
  )
endif
