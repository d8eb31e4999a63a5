widget_tests += 'ui/test-job-model'
