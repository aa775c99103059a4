import pytest
from fastapi.testclient import TestClient

from fadewell_server import create_app


@pytest.fixture
def api(bank):
    """A client that holds the token, and asks for Ana unless a request has a query of its own."""
    app = create_app(bank, token="open-sesame")
    with TestClient(app, "http://test/v1", headers={"Authorization": "Bearer open-sesame"}) as api:
        yield api
