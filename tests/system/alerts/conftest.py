import pytest
from alert_rig import Receiver, Rig
from driver import certify


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path)


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """The paths of a self-signed certificate for localhost, and of its key."""
    key, cert = certify(tmp_path_factory.mktemp("tls"), "server")
    return cert, key
