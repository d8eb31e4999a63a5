cli_sources += files('analyze.c', 'convert.c', 'input.c')
