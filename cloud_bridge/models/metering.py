"""The meter of what one call counts against a cap in dollars, whether or not its cost is known."""

from cloud_bridge.core.prompt import Prompt, Usage
from cloud_bridge.core.words import estimate_tokens
from cloud_bridge.models import prices
from cloud_bridge.models.base import (
    CutOff,
    ModelError,
    ModelEvent,
    Price,
    TimedOut,
    ToolCalls,
    VisionModel,
)

ASSUMED_PRICE = Price(3, 15)  # that of a large hosted model, so that a cap errs on the safe side


def price_note(model: VisionModel) -> str | None:
    """A warning for the owner, if a model's price is not known. It blocks."""
    if prices.dollars(model, 1, 1) is not None:
        return None
    return (
        f"the price of {model.name} is not known, so caps count ${ASSUMED_PRICE.input:g} for a "
        f"million tokens in and ${ASSUMED_PRICE.output:g} out: set its input_price and "
        "output_price in bridge.toml, to 0 if it is free"
    )


class CallMeter:
    """A watch on one call, which knows its cost if that is reported, and else estimates it."""

    def __init__(self, model: VisionModel, prompt: Prompt) -> None:
        self._model, self._prompt = model, prompt
        self._usage = Usage(0, None, None, None)
        self._written: list[str] = []
        self._unseen_tokens = 0

    @property
    def dollars(self) -> float | None:
        """The cost, if it is known."""
        return self._usage.dollars

    def note(self, event: ModelEvent | ModelError) -> None:
        """Take the next event of the reply, or the error that ended it."""
        match event:
            case str():
                self._written.append(event)
            case ToolCalls(response):
                self._written += [call.args_as_json_str() for call in response.tool_calls]
            case Usage():
                self._usage = event
            case CutOff(error=ModelError() as error):
                self.note(error)
            case TimedOut():
                self._unseen_tokens = event.most_tokens
            case ModelError(billed=False):
                self._usage = Usage(0, 0, 0, 0.0)

    def counted(self) -> float:
        """The dollars that count against a cap, by what has been noted so far. It blocks."""
        if self.dollars is not None:
            return self.dollars
        read, written = self._usage.input_tokens, self._usage.output_tokens
        if read is None or written is None:
            read = prices.prompt_tokens(self._model.name, self._prompt)
            written = max(estimate_tokens("".join(self._written)), self._unseen_tokens)
        priced = prices.dollars(self._model, read, written)
        return ASSUMED_PRICE.of(read, written) if priced is None else priced
