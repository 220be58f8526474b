"""Where requests go, and the credentials that go with them."""

import re
from base64 import b64encode
from collections.abc import Mapping
from functools import cached_property
from urllib.parse import parse_qsl, unquote, urlsplit

from .._kernels import __version__
from ..errors import ConfigError

_HEADER_NAME = re.compile(r"[\w-]+", re.ASCII)
_SECRET_NAME = re.compile("auth|key|token|secret|cookie|sig", re.IGNORECASE)
_SHORTEST_SECRET = 4  # hiding a placeholder key such as "x" would only garble the message


class Endpoint:
    def __init__(self, base_url: str, path: str, headers: Mapping[str, str], *, direct: bool = False) -> None:
        """`direct` ignores the proxy settings."""
        try:
            parts = urlsplit(base_url.strip())
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except (ValueError, AttributeError):
            valid = False
        if not valid:
            raise ConfigError("base_url must be an address such as http://localhost:8000/v1")
        parts = parts._replace(path=_joined(parts.path, path), fragment="")
        self.full_url = parts.geturl()
        self._host = parts.netloc.rpartition("@")[2]
        self._direct = direct
        #: The address without its credentials and query, which is safe to show.
        self.url = f"{parts.scheme}://{self._host}{parts.path}"

        self.headers = {"content-type": "application/json", "user-agent": f"cyrrus/{__version__}"}
        for name, value in headers.items():
            if not _HEADER_NAME.fullmatch(name):
                raise ConfigError("a header's name may hold only letters, digits, - and _")
            if not (isinstance(value, str) and value.isascii() and value.isprintable()):
                raise ConfigError(f"the {name} header (or the api_key in it) must be one line of ASCII text")
            self.headers[name.lower()] = value
        if parts.username and "authorization" in self.headers:
            raise ConfigError("give either an api_key or a user and password in base_url, not both")

    @cached_property
    def proxy(self) -> str | None:
        # aiohttp's own `trust_env` looks this up again for every request, in a thread.
        from urllib.request import getproxies, proxy_bypass

        proxies = getproxies()
        proxy = proxies.get(urlsplit(self.url).scheme) or proxies.get("all")
        if not proxy or self._direct or proxy_bypass(self._host):
            return None
        if "://" not in proxy:
            return f"http://{proxy}"
        if not proxy.lower().startswith(("http://", "https://")):
            raise ConfigError(f"only HTTP proxies are supported: set HTTPS_PROXY, or NO_PROXY={self._host}")
        return proxy

    def redact(self, text: str) -> str:
        """Hide every credential that `text` quotes."""
        address = urlsplit(self.full_url)
        named = [*self.headers.items(), *parse_qsl(address.query)]
        secrets = [value.rpartition(" ")[2] for name, value in named if _SECRET_NAME.search(name)]
        for login in address, urlsplit(self.proxy or ""):
            user, password = unquote(login.username or ""), unquote(login.password or "")
            if user or password:
                # A user with no password is a token. Either travels as Basic credentials.
                secrets += password or user, b64encode(f"{user}:{password}".encode()).decode()
        for secret in sorted(secrets, key=len, reverse=True):
            if len(secret) >= _SHORTEST_SECRET:
                text = re.sub("".join(map(_any_spelling, secret)), "[hidden]", text)
        return text


def _any_spelling(character: str) -> str:
    """A pattern for the character as it is, and as JSON or a URL may escape it."""
    if character.isascii() and character.isalnum():
        return character
    encoded = "".join(f"%{byte:02x}" for byte in character.encode())
    return rf"(?:\\?{re.escape(character)}|(?i:{encoded}|\\u{ord(character):04x}))"


def _joined(base: str, path: str) -> str:
    """Vendors disagree on whether /v1 belongs to the base, so what the two share is written once."""
    base = base.rstrip("/")
    ends = [end for end in range(len(path) + 1) if path[end : end + 1] in ("/", "")]
    return base + path[max(end for end in ends if base.endswith(path[:end])) :]
