"""The reading of a provider's errors: what went wrong, and whether to try again."""

import re

from pydantic_ai.exceptions import (
    ModelAPIError,
    ModelAuthenticationError,
    ModelConnectionError,
    ModelQuotaExceededError,
)

from cloud_bridge.models.base import BadRequest, ModelError, ModelUnavailable
from cloud_bridge.models.providers import COMPATIBLE_KEY, PROVIDERS, Endpoint

_RETRY_DELAY = re.compile(r"""retryDelay['"]?: *['"](\d{1,9}(?:\.\d+)?)s""")
_TOO_MANY = re.compile(r"at most|too many|up to|more than|maximum|limit|exceed|only (?:one|1)\b")
_NUMBER_ALLOWED = re.compile(r"(?:at most|up to|more than|maximum(?: of| is)?|only) (\d{1,3})\b")


def status(error: ModelAPIError) -> int:
    return int(getattr(error, "status_code", 0))


def _words(error: ModelAPIError) -> str:
    return str(error.body or error.message)[:4000]


def wait_asked(error: ModelAPIError) -> float | None:
    """Gemini gives the wait in the body, also through its OpenAI-compatible endpoint."""
    if error.retry_after is not None:
        return error.retry_after
    match = _RETRY_DELAY.search(_words(error))
    return float(match[1]) if match else None


def may_pass(error: ModelAPIError) -> bool:
    if isinstance(error, ModelQuotaExceededError):
        return False
    return isinstance(error, ModelConnectionError) or status(error) in (408, 429, *range(500, 600))


def refuses_limit_name(error: ModelAPIError) -> bool:
    return status(error) in (400, 422) and bool(re.search(r"max_\w*tokens", _words(error)))


def refuses_reasoning_effort(error: ModelAPIError) -> bool:
    return status(error) in (400, 422) and bool(re.search("(?i)reasoning|thinking", _words(error)))


def refuses_tools(error: ModelAPIError) -> bool:
    """In the words of Ollama, vLLM, llama.cpp, OpenRouter and Gemini."""
    words = _words(error).lower()
    refusal = re.search(r"support|not enabled|requires|no endpoints|unknown|unrecognized", words)
    return bool(
        status(error) >= 400 and re.search(r"\btools?\b|tool_|function.?call", words) and refusal
    )


def pictures_allowed(error: ModelAPIError, sent: int) -> int | None:
    """How many pictures to try next, if the complaint is about their number or the length."""
    words = _words(error).lower()
    crowded = re.search("image|context", words) and _TOO_MANY.search(words)
    if sent <= 1 or not (status(error) == 413 or (status(error) in (400, 422, 500) and crowded)):
        return None
    stated = _NUMBER_ALLOWED.search(words)
    return int(stated[1]) if stated and 0 < int(stated[1]) < sent else sent // 2


def explain(error: ModelAPIError, endpoint: Endpoint) -> ModelError:
    if isinstance(error, ModelAuthenticationError) or status(error) in (401, 403):
        variable = COMPATIBLE_KEY if endpoint.base_url else PROVIDERS[endpoint.provider].keys[0]
        return ModelUnavailable(
            f"{endpoint} refused the key in {variable}", "The model's key is wrong."
        )
    if isinstance(error, ModelConnectionError):
        return ModelUnavailable(
            f"cannot reach {endpoint}: {error.message}", "I can't reach the model."
        )
    if not status(error):
        return unreadable(error.message, endpoint)
    body = error.body
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    message = f"{endpoint} answered {status(error)}: {str(body)[:300]}"
    unpaid = status(error) == 402 or re.search("credit balance|billing", message)
    if unpaid or status(error) == 429 or isinstance(error, ModelQuotaExceededError):
        return ModelUnavailable(message, "The model's quota is used up for now.")
    if status(error) in (404, 405):
        return ModelUnavailable(message + endpoint.address_hint)
    if status(error) in (400, 422):
        return BadRequest(message)
    return (ModelUnavailable if may_pass(error) else ModelError)(message)


def unreadable(cause: str, endpoint: Endpoint) -> ModelError:
    return ModelError(f"cannot read the reply of {endpoint}: {cause[:300]}{endpoint.address_hint}")
