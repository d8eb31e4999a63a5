agent_sources += files(
  'command.c',
  'details.c',
  'elf.c',
  'files.c',
  'hello.c',
  'libraries.c',
  'list.c',
  'main.c',
  'programs/programs.c',
  'programs/py-spy-path.c',
  'programs/py-spy-run.c',
  'reply.c',
  'request.c',
  'runs.c',
  'threads.c',
  'trust.c',
)
run_sources = files('starter/keeper.c', 'starter/main.c', 'starter/spares.c')
