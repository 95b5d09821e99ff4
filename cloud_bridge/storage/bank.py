"""The store of a wearer's skill bank and its earlier versions."""

import json
from collections.abc import Iterator
from typing import Any

from cloud_bridge.storage.store import ExportFile, Store, Table, json_lines
from saccade.skills.history import BankHistory


class BankStore(BankHistory, Store):
    """The versions of a wearer's bank. They cite questions by id only, so no time range has any."""

    tables = (
        Table("bank_versions", "with everything", "bank-history.jsonl"),
        Table("skills", "with everything", "skill-versions.jsonl"),
    )

    def export(self) -> Iterator[ExportFile]:
        versions = self._rows("bank_versions", "at, reason, manifest")
        yield "bank-history.jsonl", json_lines(_parsed(row, "manifest") for row in versions)
        skills = self._rows("skills", "digest, files")
        yield "skill-versions.jsonl", json_lines(_parsed(row, "files") for row in skills)
        for skill in bank.skills.values() if (bank := self.current()) else ():
            for name, text in skill.files.items():
                yield f"skills/{skill.name}/{name}", [text.encode()]


def _parsed(row: dict[str, Any], column: str) -> dict[str, Any]:
    return row | {column: json.loads(row[column])}
