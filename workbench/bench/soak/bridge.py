"""The soak's bridge: the real one, on the fast clock. No model is asked, since none is measured."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator

from cloud_bridge.answering.answerer import Answerer
from cloud_bridge.app import serving
from cloud_bridge.core.prompt import Prompt, Usage
from cloud_bridge.core.turn_record import TurnRecord
from cloud_bridge.models.base import Capabilities, ModelEvent, VisionModel
from cloud_bridge.retrieval.describers import CaptionDescriber
from cloud_bridge.services import LoadedModels
from cloud_bridge.settings import BridgeSettings, PerceptionSettings, ServerSettings
from cloud_bridge.storage.turns import TurnStore
from saccade.commands import run_until_stopped, start_logging
from saccade.sound import Samples
from workbench.bench.soak import script
from workbench.bench.soak.plan import SoakPlan, report


class _StandInModel(VisionModel):
    """A stand-in for both models. It pauses in mid-answer, so that some kills fall there."""

    name, capabilities = "none", Capabilities(max_pictures=9)

    async def transcribe(self, speech: Samples) -> str:
        return script.words_in(len(speech))

    async def stream(self, prompt: Prompt) -> AsyncIterator[ModelEvent]:
        yield f"This question came with {len(prompt.pictures)} pictures. "
        await asyncio.sleep(0.3)
        yield "No model has looked at them."
        yield Usage(len(prompt.pictures), None, None, None)


def _report_turns() -> None:
    """Report what each stored turn used, since erasing any of that rightly erases the turn too."""
    add = TurnStore.add

    def adding(store: TurnStore, turn: TurnRecord) -> None:
        memories = turn.answer.memories if turn.answer else []
        about = turn.feedback and turn.feedback.about
        report(id=turn.id, leans_on=[*turn.pictures, *memories, about])
        add(store, turn)

    setattr(TurnStore, add.__name__, adding)


async def _serve(plan: SoakPlan) -> None:
    server = ServerSettings(port=plan.bridge_port, questions_per_minute=round(30 * plan.speed))
    # At this speed the specialists would never catch up, and no skill would ask for a view.
    settings = BridgeSettings(server=server, perception=PerceptionSettings(enabled=False))
    answerer = await Answerer.load(_StandInModel(), settings.answers)
    models = LoadedModels(_StandInModel(), answerer, CaptionDescriber(answerer.ranker.embed))
    async with serving(plan.folder, settings, models):
        await asyncio.Future()


if __name__ == "__main__":
    shared = SoakPlan.model_validate_json(sys.argv[1])
    time.time = lambda: 1.8e9 + shared.seconds()
    _report_turns()
    start_logging()
    run_until_stopped(_serve(shared))
