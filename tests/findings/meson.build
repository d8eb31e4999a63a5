unit_tests += ['findings/test-analysis', 'findings/test-meanings']
python_tests += ['findings/test_gil.py', 'findings/test_live.py', 'findings/test_simulated.py',
                 'findings/test_waiting.py']
release_tests += ['findings/test_live_variants.py']
# On starved cores every peer is slow, and the planted fault no longer stands out.
lone_tests += ['findings/test_live.py', 'findings/test_live_variants.py']
benchmarks += ['findings/bench_accuracy.py']
if import('fs').is_dir(meson.project_source_root() / '../shared/samples')
  python_tests += ['findings/test_samples.py']
endif
