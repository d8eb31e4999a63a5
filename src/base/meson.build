core_sources += files(
  'json-text.c',
  'json.c',
  'locale.c',
  'parallel.c',
  'paths.c',
  'statistics.c',
  'text.c',
)
