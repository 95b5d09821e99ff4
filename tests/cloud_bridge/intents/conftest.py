import pytest

from cloud_bridge.intents.recognizer import IntentRecognizer


@pytest.fixture(scope="session")
def recognizer(ranker):
    return IntentRecognizer(ranker.embed)


@pytest.fixture(scope="session")
def meant(recognizer):
    return recognizer.recognize
