core_sources += files('json.c', 'locale.c', 'paths.c', 'text.c')
