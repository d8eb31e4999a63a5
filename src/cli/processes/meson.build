cli_sources += files('dump-json.c', 'dump.c', 'list.c', 'record.c', 'hosts.c', 'guard.c', 'watch.c')
