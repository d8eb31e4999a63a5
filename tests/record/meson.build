unit_tests += ['record/test-rolling-buffer']
python_tests += ['record/test_command.py', 'record/test_dump.py', 'record/test_faults.py',
                 'record/test_list.py', 'record/test_probe.py', 'record/test_record.py',
                 'record/test_watch.py']
release_tests += ['record/test_deadlines.py', 'record/test_torchrun.py',
                  'record/test_watch_jobs.py',
                  'record/test_watch_recipes.py']
benchmarks += ['record/bench_capture.py', 'record/bench_watch.py']

executable('replay-watch', 'replay-watch.c', dependencies: core_dep)

test('record/test-running', sandbox,
  args: executable('test-running', 'test-running.c', dependencies: core_dep),
  workdir: meson.project_source_root(), depends: programs,
  suite: 'command', protocol: 'tap', env: test_env, timeout: 300)
