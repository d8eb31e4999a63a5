widget_tests += 'ui/test-job-model'
window_tests += ['ui/test_list.py', 'ui/test_permission.py', 'ui/test_recording.py']
release_tests += ['ui/test_desktop.py', 'ui/test_hosts.py']
benchmarks += ['ui/bench_idle.py', 'ui/bench_soak.py']
