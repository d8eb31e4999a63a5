core_sources += files(
  'probe/adopt.c',
  'probe/definitions.c',
  'probe/probe.c',
  'probe/records.c',
  'probe/trace.c',
  'py-spy/judge.c',
  'py-spy/py-spy.c',
  'py-spy/rate.c',
  'run.c',
  'samplers.c',
)
