"""The sentences of en/responses.yaml, which the bridge says without a model."""

from cloud_bridge.intents.grammar import read_yaml

_RESPONSES: dict[str, str] = read_yaml("responses.yaml")


def response(name: str, /, **blanks: str) -> str:
    return _RESPONSES[name].format(**blanks)
