import pytest
from support import remote


@pytest.fixture
def new_host():
    hosts = []

    def start(*args, **kwargs):
        hosts.append(remote.Host(*args, **kwargs))
        return hosts[-1]

    yield start
    for host in hosts:
        host.close()
