agent_sources += files(
  'details.c',
  'files.c',
  'hello.c',
  'list.c',
  'main.c',
  'py-spy.c',
  'reply.c',
  'request.c',
  'run.c',
  'runs.c',
  'threads.c',
  'trust.c',
)
