core_sources += files('command.c', 'family.c', 'grouping.c', 'job.c', 'numbering.c', 'outcome.c',
                      'process.c', 'rank.c', 'role.c', 'runtime.c', 'titled-ranks.c', 'verdict.c')
