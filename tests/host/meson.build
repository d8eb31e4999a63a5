unit_tests += ['host/test-listing', 'host/test-permission', 'host/test-route']
python_tests += [
  'host/test_elevate.py',
  'host/test_flatpak.py',
  'host/test_ssh.py',
]
release_tests += [
  'host/test_busybox.py',
  'host/test_fuzzer.py',
  'host/test_kubernetes.py',
  'host/test_late_hosts.py',
  'host/test_manual.py',
  'host/test_silence.py',
  'host/test_slurm.py',
  'host/test_torchrun.py',
]
lone_tests += 'host/test_torchrun.py'
if get_option('gui') and host_machine.cpu_family() == 'x86_64'
  release_tests += 'host/test_yama.py'
endif
if host_machine.cpu_family() == 'x86_64'
  release_tests += 'host/test_kubelet.py'
endif
benchmarks += ['host/bench_hosts.py', 'host/bench_ssh.py']

# The Python tests run this one, since it needs their sandbox and servers.
programs += executable('host-fleet', 'fleet.c', dependencies: core_dep)

protocol_sources = files('fuzz-protocol.c', '../../src/agent/request.c')
test('host/replay', executable('host-replay', 'replay.c', protocol_sources, dependencies: core_dep),
     suite: 'unit', protocol: 'tap', env: test_env, timeout: 120)
if get_option('fuzzers')
  executable('fuzz-protocol', protocol_sources, dependencies: core_dep,
             c_args: '-fsanitize=fuzzer', link_args: '-fsanitize=fuzzer')
endif
