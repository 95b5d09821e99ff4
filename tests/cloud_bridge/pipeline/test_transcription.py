import numpy as np
import pytest

from saccade import sound
from tests.support import ask, question


@pytest.mark.parametrize(
    ("speech", "cause"),
    [
        (b"not sound", "not a sound file"),
        (sound.to_opus(np.zeros(16_000, np.int16)), "no words"),
        (sound.to_opus(np.zeros(16_000 * 40, np.int16)), "longer than the limit of 30 s"),
    ],
    ids=["garbage", "silence", "too long"],
)
async def test_bad_speech_reaches_no_model(bridge, model, speech, cause):
    async with bridge.up(), bridge.link() as link:
        (failure,) = await ask(link, question("q").model_copy(update={"speech": speech}))
    assert cause in failure.cause
    assert model.paths == []
