core_sources += files('json-text.c', 'json.c', 'locale.c', 'paths.c', 'text.c')
