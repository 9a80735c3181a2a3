import pytest
from checks import LOG
from paraview import simple


@pytest.fixture(autouse=True)
def _quiet_and_tidy():
    """Any error or warning that a test did not expect fails it."""
    LOG.take()
    yield
    for _, proxy in sorted(simple.GetSources().items(), key=lambda item: -int(item[0][1])):
        simple.Delete(proxy)
    assert LOG.take() == []
