subdir('demo')
subdir('meanings')
subdir('report-schema')
subdir('settings')
