# Each folder adds to these lists. Paths are relative to tests/.
unit_tests = []        # GLib test programs on the core library: 'model/test-tree'
widget_tests = []      # the same on the window's code, under a display
python_tests = []      # pytest files, each run in a sandbox of its own: 'cli/test_diff.py'
window_tests = []      # the same, driving the window
release_tests = []     # the same, too slow for every run
soak_tests = []        # the same, on a build without sanitizers
lone_tests = []        # those of the above that need the cores to themselves
benchmarks = []        # the same, for `meson test --benchmark`
support_sources = []   # C files that the test programs share

sandbox = find_program('sandbox.sh')
test_env = {
  'G_DEBUG': 'fatal-warnings',
  'G_SLICE': 'always-malloc',
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'lsan.supp',
  'MALLOC_PERTURB_': '0',
  'STAKEOUT_BUILD': meson.project_build_root(),
  'STAKEOUT_SHARED': meson.project_source_root() / '..' / 'shared',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
}

foreach folder : ['base', 'agent', 'probe', 'process', 'host', 'model', 'formats', 'samplers',
                  'analysis', 'store', 'record', 'cli', 'packaging']
  subdir(folder)
endforeach
if get_option('gui')
  foreach folder : ['ui', 'ui/explorer', 'ui/stacks']
    subdir(folder)
  endforeach
endif

support = support_sources.length() == 0 ? [] : static_library('test-support', support_sources,
  dependencies: core_deps, include_directories: src_inc)

foreach name : unit_tests
  program = executable(name.replace('/', '-'), name + '.c', dependencies: core_dep,
                       link_with: support)
  test(name, program, suite: 'unit', protocol: 'tap', env: test_env, timeout: 120)
endforeach

foreach name : widget_tests
  program = executable(name.replace('/', '-'), name + '.c', dependencies: ui_dep,
                       link_with: support)
  test(name, sandbox, args: ['tests/display.sh', program], workdir: meson.project_source_root(),
       suite: 'window', protocol: 'tap', env: test_env, timeout: 120)
endforeach

pytest = ['/usr/bin/python3', '-B', '-m', 'pytest', '-q']
# The long suites start first, so that no core idles at the end.
foreach suite, names : {'command': python_tests, 'window': window_tests, 'release': release_tests,
                        'soak': soak_tests}
  priority = suite == 'command' ? 0 : 1
  foreach name : names
    test(name, sandbox, args: [pytest, 'tests' / name], workdir: meson.project_source_root(),
         depends: programs, suite: suite, env: test_env, is_parallel: name not in lone_tests,
         priority: name in lone_tests ? -1 : priority,
         timeout: suite in ['release', 'soak'] ? 3600 : 600)
  endforeach
endforeach

foreach name : benchmarks
  benchmark(name, sandbox, args: [pytest, '-s', 'tests' / name], depends: programs,
            workdir: meson.project_source_root(), env: test_env, timeout: 3600)
endforeach

add_test_setup('quick', exclude_suites: ['release', 'soak'], is_default: true)
add_test_setup('release', exclude_suites: ['soak'])
add_test_setup('soak', exclude_suites: ['unit', 'command', 'window', 'release'])
