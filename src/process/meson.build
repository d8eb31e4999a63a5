core_sources += files('command.c', 'family.c', 'grouping.c', 'job.c', 'outcome.c', 'process.c',
                      'rank.c', 'role.c', 'runtime.c', 'verdict.c')
