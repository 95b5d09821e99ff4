"""The embedded models: SmolVLM and Whisper on this machine's CPU, for a bridge with no key."""

import asyncio
import io
import re
import threading
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Any, TypeVar

from PIL import Image

from cloud_bridge.core.prompt import Prompt, Usage
from cloud_bridge.models.base import (
    Capabilities,
    CutOff,
    ModelError,
    ModelEvent,
    Price,
    VisionModel,
)
from saccade.sound import SPEECH_RATE, Samples
from saccade.worker import Worker

VISION = "HuggingFaceTB/SmolVLM-500M-Instruct"
WHISPER = "openai/whisper-base"

_LOAD_S = 3600  # the first start downloads a gigabyte
_REPLY_S = 240
_OUTPUT_TOKENS = 100
_CONTROL_TOKEN = re.compile(r"<(?=[\w|/])")

T = TypeVar("T")


class _Embedded:
    """A transformers model that is loaded and run on a thread of its own."""

    def __init__(self, name: str, architecture: str, **processing: Any) -> None:
        self.name = name
        self._architecture = architecture
        self._processing = processing
        self._worker = Worker(name)

    async def load(self) -> None:
        await self._run(self._load, _LOAD_S, "load")

    def _load(self) -> None:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        architecture = getattr(transformers, self._architecture)
        # On a CPU without native bfloat16, float32 is four times as fast.
        self._model = architecture.from_pretrained(self.name, dtype="float32")
        self._processor = transformers.AutoProcessor.from_pretrained(self.name, **self._processing)

    async def _run(self, function: Callable[[], T], deadline_s: float, verb: str) -> T:
        try:
            return await self._worker.call(function, deadline_s)
        except (OSError, ValueError, RuntimeError, ImportError) as error:
            cause = str(error)[:300] or "it took too long"
            raise ModelError(f"cannot {verb} {self.name}: {cause}") from error


class EmbeddedModel(_Embedded, VisionModel):
    """A small vision-language model that runs on this machine's CPU."""

    def __init__(self, name: str) -> None:
        super().__init__(name, "AutoModelForImageTextToText", do_image_splitting=False)
        # Each picture costs 3 s on two cores.
        self.capabilities = Capabilities(
            4, follows_instructions=False, concurrent=False, price=Price(0, 0)
        )
        self._abandoned = threading.Event()
        self._encoded: tuple[list[bytes], Any] = ([], None)

    def _load(self) -> None:
        super()._load()
        # Reading the pictures takes seconds, and a wearer may be waiting behind an abandoned call.
        for module in self._model.modules():
            if type(module).__name__.endswith("Layer"):
                module.register_forward_pre_hook(self._go_on)

    def _encode_once(self, pictures: list[bytes], inputs: Any) -> None:
        """Encoding is most of a call, and the next question is often about the same pictures."""
        import torch

        if self._model.config.model_type in ("idefics3", "smolvlm"):
            pixels = inputs.pop("pixel_values"), inputs.pop("pixel_attention_mask", None)
            if self._encoded[0] != pictures:
                with torch.no_grad():
                    encoder = self._model.base_model.get_image_features
                    self._encoded = pictures, encoder(*pixels, return_dict=True)
            inputs["mm_encoder_outputs"] = {"image": self._encoded[1]}

    def _go_on(self, *_: object) -> None:
        if self._abandoned.is_set():
            raise RuntimeError("the call was abandoned")

    async def stream(self, prompt: Prompt) -> AsyncIterator[ModelEvent]:
        if not prompt.pictures:
            raise ModelError(f"{self.name} needs a picture", "I have no picture to go by.")
        abandoned, loop = threading.Event(), asyncio.get_running_loop()
        pieces: asyncio.Queue[str | None] = asyncio.Queue()  # the limit of tokens bounds it

        def send(piece: str) -> None:
            if not abandoned.is_set():
                loop.call_soon_threadsafe(pieces.put_nowait, piece)

        generate = partial(self._generate, prompt, send, abandoned)
        generating = asyncio.create_task(self._run(generate, _REPLY_S, "run"))
        generating.add_done_callback(lambda _: pieces.put_nowait(None))
        try:
            while (piece := await pieces.get()) is not None:
                yield piece
            for event in await generating:
                yield event
        finally:
            abandoned.set()
            generating.cancel()

    def _generate(
        self, prompt: Prompt, write: Callable[[str], object], abandoned: threading.Event
    ) -> list[ModelEvent]:
        """Write the reply, and return the events that follow its text."""
        from transformers import TextStreamer

        self._abandoned = abandoned
        pictures = prompt.pictures[: self.capabilities.max_pictures][::-1]
        content = [_text(prompt.instructions)] if prompt.instructions else []
        content += [
            *({"type": "image"} for _ in pictures),
            _text(f"{prompt.notes}\n{prompt.question}".lstrip()),
        ]
        text = self._processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        images = [Image.open(io.BytesIO(picture.jpeg)) for picture in pictures]
        inputs = self._processor(text=text, images=images, return_tensors="pt")
        self._encode_once([picture.jpeg for picture in pictures], inputs)
        streamer = TextStreamer(self._processor.tokenizer, True, skip_special_tokens=True)
        streamer.on_finalized_text = lambda text, stream_end=False: write(text)
        limit = 4 * _OUTPUT_TOKENS if prompt.reply_tokens else _OUTPUT_TOKENS
        tokens = self._model.generate(
            **inputs,
            max_new_tokens=limit,
            do_sample=False,
            streamer=streamer,
            stopping_criteria=[lambda *_, **__: abandoned.is_set()],
        )
        asked = inputs["input_ids"].shape[1]
        written = tokens.shape[1] - asked
        usage = Usage(len(pictures), asked, written, dollars=0.0)
        ended = written < limit or int(tokens[0, -1]) in self._processor.tokenizer.all_special_ids
        return [usage] if ended else [CutOff("length"), usage]


def _text(text: str) -> dict[str, str]:
    """A text part, escaped: typed out, "<image>" would become the model's own control token."""
    return {"type": "text", "text": _CONTROL_TOKEN.sub("< ", text)}


class EmbeddedTranscriber(_Embedded):
    """Whisper, run on this machine's CPU."""

    def __init__(self, name: str) -> None:
        super().__init__(name, "WhisperForConditionalGeneration")

    async def transcribe(self, speech: Samples) -> str:
        return await self._run(lambda: self._transcribe(speech), _REPLY_S, "run")

    def _transcribe(self, speech: Samples) -> str:
        inputs = self._processor(speech / 32768, sampling_rate=SPEECH_RATE, return_tensors="pt")
        # Left to itself, Whisper often mistakes the language of a short question.
        english = {"language": "en"} if self._model.generation_config.is_multilingual else {}
        tokens = self._model.generate(**inputs, max_new_tokens=160, **english)
        return str(self._processor.decode(tokens[0], skip_special_tokens=True))
