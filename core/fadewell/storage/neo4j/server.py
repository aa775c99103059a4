"""Transactions on a Neo4j server, with errors that quote neither a password nor a user's text."""

import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from fadewell.config import GraphConfig
from fadewell.errors import StorageError
from fadewell.runtime.causes import causes

if TYPE_CHECKING:
    from neo4j import Driver

T = TypeVar("T")
Run = Callable[..., list[Any]]  # Takes Cypher and its parameters, and returns the first column.

_CONFLICT_PAUSES = (0.05, 0.2, 0.5)
_LOGIN_PAUSE = 60.0  # Seconds. Servers lock an account that keeps sending a wrong password.
_ADVICE = {  # By a part of Neo4j's status code.
    "Security": "Check graph.user and graph.password, and that the account may write and index",
    "DatabaseNotFound": "Check graph.database",
    "DatabaseUnavailable": "The database is stopped or still starting",
    "ReadOnly": "The database is read-only",
    "OutOfMemory": "The server has too little memory for it",
    "TimedOut": "It took too long. Raise graph.timeout",
    "Lock": "Another transaction holds these nodes",
    "TransactionHookFailed": "A limit on the database's size, or a trigger, forbids it",
}


class RefusedError(StorageError):
    """The server was there, and the work itself failed. Less of it may succeed."""


class Server:
    def __init__(self, config: GraphConfig) -> None:
        self._config = config
        # By process. A parent's driver is kept but never touched: its sockets are the parent's.
        self._drivers: dict[int, Driver] = {}
        self._refusal, self._refused_until = "", 0.0

    def transact(self, work: Callable[[Run], T]) -> T:
        from neo4j.exceptions import AuthError, DriverError, Neo4jError

        if time.monotonic() < self._refused_until:
            raise StorageError(self._refusal)
        began = False

        def begun(run: Run) -> T:
            nonlocal began
            began = True
            return work(run)

        server = f"Neo4j at {self._config.url}"
        try:
            return self._outlasting_conflicts(begun)
        except Neo4jError as error:
            code = str(error.code)
            advice = next((a for part, a in _ADVICE.items() if part in code), "See its log")
            problem = f"{server} refused a request ({code}). {advice}."
            if isinstance(error, AuthError):
                self._refusal, self._refused_until = problem, time.monotonic() + _LOGIN_PAUSE
        except (DriverError, OSError, ValueError) as error:
            problem = (
                f"{server} broke off a request ({_reason(error)}). See its log, and any proxy's."
                if began
                else f"{server} cannot be reached ({_reason(error)}). "
                "Check that it is running and that graph.url is right."
            )
        # Out here, so that the driver's error is not attached.
        raise (RefusedError if began else StorageError)(problem)

    def close(self) -> None:
        if driver := self._drivers.pop(os.getpid(), None):
            driver.close()

    def _outlasting_conflicts(self, work: Callable[[Run], T]) -> T:
        """Only a conflict with another writer is tried again here. An outage is for the queue."""
        from neo4j.exceptions import TransientError

        for pause in _CONFLICT_PAUSES:
            try:
                return self._once(work)
            except TransientError:
                time.sleep(pause)
        return self._once(work)

    def _once(self, work: Callable[[Run], T]) -> T:
        with (
            self._driver().session(database=self._config.database) as session,
            session.begin_transaction(timeout=self._config.timeout) as transaction,
        ):
            return work(lambda cypher, **values: transaction.run(cypher, values).value())

    def _driver(self) -> "Driver":
        from neo4j import GraphDatabase

        config, process = self._config, os.getpid()
        if process not in self._drivers:
            driver = GraphDatabase.driver(
                str(config.url),
                auth=(config.user, config.password.get_secret_value()) if config.password else None,
                connection_timeout=config.timeout,
                connection_acquisition_timeout=config.timeout,
                liveness_check_timeout=0,  # A connection that died while idle fails no job.
                notifications_min_severity="OFF",  # It would warn of each label not yet in use.
                telemetry_disabled=True,
            )
            self._drivers.setdefault(process, driver)
        return self._drivers[process]


def _reason(error: Exception) -> str:
    """The system's words, such as "Connection refused". The driver's own may quote a value."""
    told = (cause.strerror or str(cause) for cause in causes(error) if isinstance(cause, OSError))
    return next(told, type(error).__name__)
