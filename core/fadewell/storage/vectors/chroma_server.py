"""A Chroma server takes any number of processes, and looks after its own files."""

from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urlsplit

from fadewell.runtime.deadline import within
from fadewell.storage.vectors.chroma import Chroma, Result


class ChromaServer(Chroma):
    def __init__(self, url: str, timeout: float) -> None:
        self._url = urlsplit(url)
        self._timeout = timeout
        super().__init__()

    def _new_client(self) -> Any:
        import chromadb
        import httpx

        scheme, path = self._url.scheme, self._url.path.rstrip("/").removesuffix("/api/v2")
        # A path means a gateway in front of Chroma, and that listens on the usual port.
        port = self._url.port or (443 if scheme == "https" else 80 if path else 8000)
        base = httpx.URL(scheme=scheme, host=self._url.hostname or "", port=port, path=path)
        httpx.get(f"{base}/api/v2/heartbeat", timeout=self._timeout)
        settings = chromadb.config.Settings(anonymized_telemetry=False)
        host = unquote(str(base))
        return self._read(lambda: chromadb.HttpClient(host=host, port=port, settings=settings))

    def _read(self, call: Callable[[], Result]) -> Result:
        """Chroma's client would wait for ever, and offers no setting for that."""
        return within(self._timeout, call)
