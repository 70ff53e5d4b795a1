"""This is the client of the language model that the person named, at any OpenAI-compatible server."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pocketleaf.content.secrets import mask
from pocketleaf.content.text import clean, one_line
from pocketleaf.errors import PocketleafError
from pocketleaf.settings.server import Settings, is_loopback

if TYPE_CHECKING:
    import httpx2

# A model that thinks aloud spends most of this before its answer begins.
MAX_REPLY_TOKENS = 3000
MAX_REPLY_BYTES = 1024 * 1024
CONNECT_SECONDS = 10
_MAX_RETRY_AFTER = 24 * 3600
# The library reads the last one back, to know that it is to stream.
_SENT_HEADERS = ("host", "accept", "content-type", "content-length", "x-stainless-raw-response")
# The server refuses this one text, such as for its length, and may take the next.
_REFUSES_TEXT = (400, 413, 422)


class ModelFailed(PocketleafError):
    """The model gave no answer that can be used. The message says why."""


class ModelUnavailable(ModelFailed):
    """The server did not work on the text, so nothing was spent, and no other text would fare better."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class ModelTooSlow(ModelFailed):
    """The time ran out."""


@dataclass(frozen=True)
class Completion:
    text: str
    # As the server counted them, or 0 if it did not.
    tokens: int
    is_cut_off: bool


@dataclass(frozen=True)
class LanguageModel:
    name: str
    url: str
    timeout: float
    _key: str = field(repr=False)

    @classmethod
    def of(cls, settings: Settings) -> "LanguageModel | None":
        if not (settings.model_url and settings.model):
            return None
        return cls(settings.model, settings.model_url, settings.model_timeout, settings.model_key or "")

    @property
    def server(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def destination(self) -> str:
        """Return where the text ends up. Ollama passes it on for a model whose name says so."""
        return f"{self.server} and from there to Ollama's cloud" if self._is_relayed else self.server

    @property
    def is_local(self) -> bool:
        return self._is_loopback and not self._is_relayed

    @property
    def is_unencrypted(self) -> bool:
        return not self._is_loopback and urlsplit(self.url).scheme == "http"

    @property
    def _is_loopback(self) -> bool:
        return is_loopback(urlsplit(self.url).hostname or "")

    @property
    def _is_relayed(self) -> bool:
        return self.name.lower().endswith(("-cloud", ":cloud"))

    def complete(self, instructions: str, text: str, schema: dict[str, Any]) -> Completion:
        """Ask once for JSON of this schema. Whether it is such JSON is for the caller to check."""
        import httpx2
        import openai

        request = {
            "model": self.name,
            "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": text}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": schema["title"], "strict": True, "schema": schema},
            },
        }
        try:
            try:
                body = self._post(request | {"max_tokens": MAX_REPLY_TOKENS, "temperature": 0.2})
            except openai.BadRequestError as error:
                if error.param not in ("max_tokens", "temperature"):
                    raise
                # OpenAI's reasoning models take neither, while other servers know only those.
                body = self._post(request | {"max_completion_tokens": MAX_REPLY_TOKENS})
        except openai.APIStatusError as error:
            raise self._refusal(error.response, error.body) from None
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            cause = error if isinstance(error, httpx2.HTTPError) else error.__cause__
            if isinstance(cause, httpx2.ReadTimeout | httpx2.WriteTimeout):
                raise self._too_slow() from None
            raise ModelUnavailable(
                f"The model's server at {self.server} can't be reached ({self._plain(cause)}). Is it running?"
            ) from None
        return self._completion(body)

    def _post(self, request: dict[str, Any]) -> bytes:
        import httpx2
        import openai

        deadline, body = time.monotonic() + self.timeout, bytearray()
        # A redirect, or a proxy in front of this machine, would take the text elsewhere than the screen says.
        http = httpx2.Client(trust_env=not self._is_loopback, event_hooks={"request": [self._set_headers]})
        timeout = httpx2.Timeout(self.timeout, connect=min(CONNECT_SECONDS, self.timeout))
        with (
            openai.OpenAI(
                base_url=self.url, api_key="unused", timeout=timeout, max_retries=0, http_client=http
            ) as client,
            client.chat.completions.with_streaming_response.create(**clean(request)) as response,
        ):
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:
                    raise self._too_slow()
                if len(body) > MAX_REPLY_BYTES:
                    raise ModelFailed("The model's answer did not end.")
        return bytes(body)

    def _set_headers(self, request: "httpx2.Request") -> None:
        """Drop what the library adds about this machine and from OPENAI_ variables, and add the key."""
        for name in set(request.headers).difference(_SENT_HEADERS):
            del request.headers[name]
        request.headers["user-agent"] = "Pocketleaf"
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def _completion(self, body: bytes) -> Completion:
        try:
            reply = json.loads(body)
            choice, tokens = reply["choices"][0], (reply.get("usage") or {}).get("total_tokens")
            text = choice["message"].get("content")
            return Completion(
                clean(text) if isinstance(text, str) else "",
                tokens if isinstance(tokens, int) and 0 < tokens < 2**31 else 0,
                choice.get("finish_reason") == "length",
            )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise ModelUnavailable(
                f"{self.url} does not answer as an OpenAI-compatible server does. Check model_url."
            ) from None

    def _refusal(self, response: "httpx2.Response", body: object) -> ModelFailed:
        status = response.status_code
        said = self._plain(body.get("message", "") if isinstance(body, dict) else body or "")
        answered = f"The model's server answered {status}" + (f" ({said})." if said else ".")
        if status in _REFUSES_TEXT:
            return ModelFailed(answered)
        retry_after = 0
        with suppress(ValueError):
            retry_after = min(int(response.headers.get("retry-after", "")), _MAX_RETRY_AFTER)
        advice = {
            401: " Check model_key.",
            403: " Check model_key.",
            404: " Check model and model_url.",
            429: " It is asked too often, or its quota is used up.",
        }.get(status, " Set model_url to the address that it leads to." if response.is_redirect else "")
        return ModelUnavailable(answered + advice, retry_after)

    def _too_slow(self) -> ModelTooSlow:
        return ModelTooSlow(
            f"The model did not answer within {self.timeout:g} s. "
            "Raise model_timeout, or choose a smaller model."
        )

    def _plain(self, said: object) -> str:
        """Shorten a server's or a library's words, which may repeat the key."""
        text = clean(str(said)[:4000])
        return one_line(mask(text.replace(self._key, "…") if self._key else text), 200).rstrip(".")
