import pytest

from tests.dashboard.serving import serving


@pytest.fixture
def url(bank, ana):
    with serving(ana) as dashboard:
        yield dashboard.url
