configure_file(input: 'demo_train.py', output: 'demo_train.py', copy: true,
               install_dir: get_option('datadir') / 'stakeout' / 'demo')
