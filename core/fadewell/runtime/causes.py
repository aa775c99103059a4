"""The true cause of a failure, which libraries wrap in errors of their own."""

import errno
import socket
import ssl
from collections.abc import Iterator

_NO_NETWORK = "There is no connection. Check the network, and any proxy"
_BY_NUMBER: dict[int | None, str] = {
    errno.ENOSPC: "The disk is full. Free some space and try again",
    errno.EDQUOT: "The disk quota is used up. Free some space and try again",
    errno.EROFS: "The file system is read-only. Choose a folder that can be written",
    errno.EACCES: "Permission is denied. Make the folder and its files writable",
    errno.ENETUNREACH: _NO_NETWORK,
    errno.EHOSTUNREACH: _NO_NETWORK,
}
_BY_KIND = {
    ssl.SSLCertVerificationError: "The server's certificate is not trusted. "
    "Name its authority, or that of your proxy, in SSL_CERT_FILE and REQUESTS_CA_BUNDLE",
    socket.gaierror: "The host's name cannot be looked up. Check the network, and any proxy",
    TimeoutError: "The connection timed out. Check the network, and any proxy",
    ConnectionError: _NO_NETWORK,
}


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, then what led to it, and so on."""
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def system_cause(error: BaseException) -> str | None:
    """What the disk or the network did, with its remedy, if either is to blame."""
    for cause in causes(error):
        if isinstance(cause, OSError) and cause.errno in _BY_NUMBER:
            return _BY_NUMBER[cause.errno]
        for kind, told in _BY_KIND.items():
            if isinstance(cause, kind):
                return told
    return None
