"""Published files, downloaded once and checked by their hash."""

import hashlib
from pathlib import Path

from orchestrator.errors import InputError, ServiceError
from orchestrator.files.saving import save

MAX_DOWNLOAD_BYTES = 50_000_000
TIMEOUT_S = 20


def fetch(url: str, sha256: str, kept: Path) -> Path:
    """Download `url` to `kept`, unless that already holds the content with this hash."""
    try:
        if kept.is_file() and hashlib.sha256(kept.read_bytes()).hexdigest() == sha256:
            return kept
        content = _download(url)
        if hashlib.sha256(content).hexdigest() != sha256:
            raise _unavailable(url, "the download is not the published file, as its SHA-256 differs")
        save(kept, [content])
    except (OSError, InputError) as error:
        advice = "Set INFERSWEEP_CACHE to a folder that you can write to."
        raise ServiceError(f"Cannot save the download. {error} {advice}") from None
    return kept


def _download(url: str) -> bytes:
    import httpx

    bad_proxy_settings = (httpx.InvalidURL, ImportError, OSError, ValueError)
    content = bytearray()
    try:
        # httpx reads HTTPS_PROXY, NO_PROXY and SSL_CERT_FILE.
        with httpx.stream("GET", url, timeout=TIMEOUT_S, follow_redirects=True) as response:
            if response.status_code != httpx.codes.OK:
                raise _unavailable(url, f"the server answered {response.status_code}")
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > MAX_DOWNLOAD_BYTES:
                    raise _unavailable(url, "the download is far larger than the published file")
    except (httpx.HTTPError, *bad_proxy_settings) as error:
        raise _unavailable(url, str(error).rstrip(".") or type(error).__name__) from None
    return bytes(content)


def _unavailable(url: str, reason: str) -> ServiceError:
    return ServiceError(
        f"Cannot download {url}: {reason}. Behind a proxy, set HTTPS_PROXY. Offline, fetch that file elsewhere "
        f"and point at it with `source: path/to/{url.rpartition('/')[2]}`, or at a folder of such files."
    )
