window_tests += ['ui/explorer/test_same_answer.py', 'ui/explorer/test_views.py']
release_tests += 'ui/explorer/test_source.py'
benchmarks += ['ui/explorer/bench_stretch.py', 'ui/explorer/bench_threads.py']
if import('fs').is_dir(meson.project_source_root() / '../shared/samples')
  release_tests += 'ui/explorer/test_samples.py'
endif

stage = static_library('explorer-stage', 'stage.c', dependencies: [core_deps, ui_deps],
                       include_directories: src_inc)

foreach name : ['test-flame', 'test-page', 'bench-flame']
  program = executable('ui-explorer-' + name, name + '.c', '../../support/random-profile.c',
                       dependencies: ui_dep, link_with: stage, include_directories: '../..')
  run = {'args': ['tests/display.sh', program], 'workdir': meson.project_source_root(),
         'env': test_env, 'timeout': 300}
  if name.startswith('bench')
    benchmark('ui/explorer/' + name, sandbox, kwargs: run)
  else
    test('ui/explorer/' + name, sandbox, kwargs: run, suite: 'window', protocol: 'tap')
  endif
endforeach

executable('ui-explorer-bench-stretch', 'bench-stretch.c', dependencies: ui_dep, link_with: stage)
