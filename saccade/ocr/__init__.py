"""Optical character recognition, by RapidOCR."""

import os
from importlib.util import find_spec

from saccade.errors import one_line
from saccade.pictures import Pixels

_MIN_CONFIDENCE = 0.8


def installed() -> bool:
    return find_spec("rapidocr") is not None


class TextReader:
    """An OCR engine that returns the lines of text in a picture."""

    def __init__(self, threads: int = -1) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        from rapidocr import RapidOCR

        self._engine = RapidOCR(
            params={
                "Global.log_level": "critical",
                "Global.text_score": _MIN_CONFIDENCE,
                "Det.limit_type": "max",  # or it enlarges a preview, at four times the cost
                "EngineConfig.onnxruntime.intra_op_num_threads": threads,
            }
        )

    def lines(self, picture: Pixels) -> list[str]:
        texts = getattr(self._engine(picture), "txts", None) or ()
        return [one_line(text) for text in texts if any(map(str.isalnum, text))]
