widget_tests += ['ui/test-job-model', 'ui/test-local-path']
window_tests += ['ui/test_list.py', 'ui/test_permission.py', 'ui/test_recording.py']
window_tests += ['ui/test_files.py', 'ui/test_names.py', 'ui/test_odd_names.py']
window_tests += ['ui/test_paste.py']
release_tests += ['ui/test_reports.py', 'ui/test_wayland.py']
release_tests += ['ui/test_clusters.py', 'ui/test_desktop.py', 'ui/test_hosts.py']
benchmarks += 'ui/bench_idle.py'
soak_tests += 'ui/test_soak.py'
