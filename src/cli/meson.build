cli_sources += files('cli.c', 'main.c')
subdir('processes')
subdir('profiles')
