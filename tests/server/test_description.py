"""The API is tested against its own OpenAPI description."""

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode

from fadewell import Turn
from fadewell_server import create_app

TOKEN = {"Authorization": "Bearer open-sesame"}
# The description cannot say that a text is not blank, or that a time zone exists.
CONFIG = {"checks": {"positive_data_acceptance": {"expected-statuses": [200, 400, 404, 409]}}}
SEEDED = settings(
    max_examples=8,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
CHAT = [Turn("user", "I live in Hanoi."), Turn("user", "I moved to Berlin.")]


def test_each_response_is_as_described(bank, ana):
    schema = schemathesis.openapi.from_asgi(
        "/openapi.json",
        create_app(bank, token="open-sesame"),
        config=schemathesis.Config.from_dict(CONFIG),
    )
    succeeded = set()

    def send(case):
        if case.call_and_validate(headers=TOKEN).status_code == 200:
            succeeded.add(case.operation.label)

    def send_for_ana(case):
        """Made-up users and ids would only ever reach the 404s."""
        if "user" in (case.query or {}):
            case.query["user"] = "ana"
            case.query.pop("namespace", None)
            case.query.pop("zone", None)
        if not ana.memories():
            ana.add_turns(CHAT)
            ana.remember("The van is blue.")
        if "id" in (case.path_parameters or {}):
            case.path_parameters = {"id": ana.memories()[0].id}
        send(case)

    operations = [each.ok() for each in schema.get_all_operations()]
    for operation in operations:
        SEEDED(given(operation.as_strategy(GenerationMode.POSITIVE))(send_for_ana))()
        if operation.query or operation.body:
            SEEDED(given(operation.as_strategy(GenerationMode.NEGATIVE))(send))()
    assert succeeded == {operation.label for operation in operations}
