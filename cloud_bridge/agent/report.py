"""The spoken report of an agent's run, checked against what it really changed."""

from pathlib import PurePath

from cloud_bridge.agent.tools import Toolbox
from cloud_bridge.answering.sentences import SentenceSplitter
from cloud_bridge.core.words import key_words


def report(words: str, toolbox: Toolbox, splitter: SentenceSplitter) -> list[str]:
    """The model's last words as sentences, with what it changed or did not change added.

    A model may claim what it did not do, or keep quiet about what it did.
    """
    sentences, files = [*splitter.feed(words), *splitter.finish()], toolbox.files
    if not files.changes:
        if files.permission != "read" or toolbox.overstepped:
            return ["I have changed nothing.", *sentences]
        return sentences or ["I found nothing to say."]
    told = set(key_words(" ".join(sentences)))
    names = [PurePath(c.name).stem.replace("-", " ").replace("_", " ") for c in files.changes]
    unsaid = [name[:60] for name in names if not (told and told >= set(key_words(name)))]
    if len(unsaid) > 3:
        unsaid = [*unsaid[:2], f"{len(unsaid) - 2} more files"]
    return [*sentences, f"I changed {' and '.join(unsaid)}."] if unsaid else sentences
