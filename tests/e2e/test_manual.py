"""The manual against the code."""

import asyncio
import re
import sys

import pytest

from scripts import make_reference
from tests.support import ROOT, SAMPLE, keyframe

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("hardware/*.md")]


def test_the_reference_is_current():
    for path, text in make_reference.pages().items():
        assert path.read_text(encoding="utf-8") == text, "run scripts/make_reference.py"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!http)([^) ]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_papers_page_names_real_code():
    for row in (ROOT / "docs/papers.md").read_text(encoding="utf-8").splitlines():
        folder = ROOT
        for name in re.findall(r"`([\w/]+(?:/|\.py))`", row):
            path = ROOT / name if "/" in name else folder / name
            assert path.exists(), name
            folder = path.parent


@pytest.mark.realtime
async def test_the_protocols_least_client_gets_an_answer(bridge, tmp_path):
    manual = (ROOT / "docs/protocol.md").read_text(encoding="utf-8")
    code = re.search(r"```python\n(.*?)```", manual, re.S)[1]
    (photo := tmp_path / "photo").write_bytes(keyframe("k").picture)
    async with bridge.up():
        client = await asyncio.create_subprocess_exec(
            *(
                sys.executable,
                "-c",
                code,
                bridge.url,
                bridge.token,
                SAMPLE / "question.opus",
                photo,
            ),
            stdout=asyncio.subprocess.PIPE,
        )
        printed, _ = await client.communicate()
    assert b"'text': 'It is a cat.'" in printed
    assert printed.endswith(b"{'kind': 'done'}\n")
