core_sources += files('role.c')
