configure_file(input: 'report.schema.json', output: 'report.schema.json', copy: true,
               install_dir: get_option('datadir') / 'stakeout' / 'report-schema')
