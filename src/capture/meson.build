core_sources += files('ancestor.c', 'attempt.c', 'command.c', 'demo.c', 'describe.c', 'error.c',
                      'failures.c', 'launch.c', 'ledger-async.c', 'ledger.c', 'rate.c',
                      'recording.c', 'result.c', 'sampler.c', 'save.c', 'stacks.c', 'targets.c',
                      'watch.c')
run_sources = files('run/main.c', 'run/keeper.c', 'run/spares.c')
