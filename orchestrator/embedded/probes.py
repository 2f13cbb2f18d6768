"""Is a server ready? Asked on bare sockets, because importing its client library would slow every command."""

import socket
import struct

from orchestrator.embedded.layout import Recipe

_TIMEOUT_S = 5
_POSTGRES_LOGIN = struct.pack("!I", 3 << 16) + b"user\0infersweep\0database\0postgres\0\0"
_POSTGRES_GOODBYE = b"X\0\0\0\4"
_POSTGRES_READY = b"Z\0\0\0\5I"
_POSTGRES_FULL = b"C53300\0"


def is_ready(recipe: Recipe) -> bool:
    address: str | tuple[str, int]
    if recipe.address.isdigit():
        family, address = socket.AF_INET, ("127.0.0.1", int(recipe.address))
    else:
        family, address = socket.AF_UNIX, recipe.address
    try:
        with socket.socket(family) as connection:
            connection.settimeout(_TIMEOUT_S)
            connection.connect(address)
            return _PROBES[recipe.protocol](connection, recipe)
    except OSError:
        return False


def _postgres(connection: socket.socket, recipe: Recipe) -> bool:
    connection.sendall(struct.pack("!I", len(_POSTGRES_LOGIN) + 4) + _POSTGRES_LOGIN)
    answer = b""
    while part := connection.recv(4096):
        answer += part
        if answer.endswith(_POSTGRES_READY):
            connection.sendall(_POSTGRES_GOODBYE)
            return True
    # Waiting does not cure a full server; the caller's own connection reports it.
    return _POSTGRES_FULL in answer


def _redis(connection: socket.socket, recipe: Recipe) -> bool:
    connection.sendall(b"PING\r\n")
    return connection.recv(64).startswith(b"+PONG")


def _llama(connection: socket.socket, recipe: Recipe) -> bool:
    # Unlike /health this needs the key, so another model's server that has taken the port does not pass for ours.
    return _get_succeeds(connection, "/props", "Host: 127.0.0.1", f"Authorization: Bearer {recipe.api_key}")


def _transformers(connection: socket.socket, recipe: Recipe) -> bool:
    return _get_succeeds(connection, "/health", "Host: localhost")


def _get_succeeds(connection: socket.socket, path: str, *headers: str) -> bool:
    lines = [f"GET {path} HTTP/1.1", *headers, "Connection: close", "", ""]
    connection.sendall("\r\n".join(lines).encode())
    return connection.recv(4096).startswith(b"HTTP/1.1 200")


_PROBES = {"postgres": _postgres, "redis": _redis, "llama": _llama, "transformers": _transformers}
