cli_sources += files('cli.c', 'main.c')
cli_sources += files('profiles/check.c', 'profiles/compare.c', 'profiles/diff.c')
subdir('processes')
subdir('profiles')
