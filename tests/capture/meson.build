unit_tests += ['capture/test-rate', 'capture/test-ledger']
python_tests += ['capture/test_command.py', 'capture/test_dump.py', 'capture/test_faults.py',
                 'capture/test_list.py', 'capture/test_record.py']
release_tests += 'capture/test_deadlines.py'
benchmarks += 'capture/bench_capture.py'

test('capture/test-running', sandbox,
  args: executable('test-running', 'test-running.c', dependencies: core_dep),
  workdir: meson.project_source_root(), depends: programs,
  suite: 'command', protocol: 'tap', env: test_env, timeout: 300)
