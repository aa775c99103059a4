"""The check for a load balancer."""

from typing import Literal

from fastapi import APIRouter

from fadewell import StorageError
from fadewell_server.inputs import Bank
from fadewell_server.shapes import Failure

router = APIRouter()


@router.get("/health", responses={503: {"model": Failure}})
def health(bank: Bank) -> dict[Literal["status"], Literal["ok"]]:
    """Whether this worker can read the store. It needs no token, so it tells nothing more."""
    try:
        bank.user("health").find("health")
    except StorageError as error:
        raise StorageError("The store cannot be read. Run `fadewell doctor`.") from error
    return {"status": "ok"}
