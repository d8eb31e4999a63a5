core_sources += files(
  'py-spy/judge.c',
  'py-spy/py-spy.c',
  'py-spy/rate.c',
  'run.c',
  'samplers.c',
)
