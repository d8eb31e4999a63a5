unit_tests += ['analysis/test-analysis', 'analysis/test-lookout', 'analysis/test-meanings']
python_tests += ['analysis/test_gil.py', 'analysis/test_live.py', 'analysis/test_simulated.py',
                 'analysis/test_verdict.py', 'analysis/test_loops.py', 'analysis/test_waiting.py', 'analysis/test_waits.py']
release_tests += ['analysis/test_live_variants.py']
# On starved cores every peer is slow, and the planted fault no longer stands out.
lone_tests += ['analysis/test_live.py', 'analysis/test_live_variants.py']
benchmarks += ['analysis/bench_accuracy.py', 'analysis/bench_ranks.py', 'analysis/bench_speedup.py']
if import('fs').is_dir(meson.project_source_root() / '../shared/samples')
  python_tests += ['analysis/test_samples.py']
endif
release_tests += ['analysis/test_pickling.py', 'analysis/test_start_methods.py']
lone_tests += ['analysis/test_pickling.py']
python_tests += ['analysis/test_installed.py', 'analysis/test_steps.py']
lone_tests += ['analysis/test_steps.py']
