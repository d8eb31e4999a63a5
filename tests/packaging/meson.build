python_tests += ['packaging/test_layers.py', 'packaging/test_scripts.py']

# What is slow to make or needs a network is kept here between runs.
test_env += {'STAKEOUT_CACHE': import('fs').expanduser('~/.cache/stakeout')}
