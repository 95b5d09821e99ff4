"""Reading text on the device."""

import pytest

from device.voice import ocr
from saccade import pictures
from saccade.errors import SaccadeError
from tests.support import scene


@pytest.mark.realtime
async def test_a_reader_that_fails_is_told_of():
    with pytest.raises(SaccadeError, match="the reader failed"):
        await ocr.read_text(pictures.encode(scene(1), "jpeg", 80)[:10])
