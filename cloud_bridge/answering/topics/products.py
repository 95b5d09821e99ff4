"""Questions about what a thing is, which its barcode or its print may settle."""

import logging
import re

from cloud_bridge.answering.topics import recall
from cloud_bridge.answering.topics.aim import Aim, Obstacle, fault_obstacle, unreadable
from cloud_bridge.answering.topics.findings import as_data, findings_in, with_findings
from cloud_bridge.answering.topics.inquiry import Inquiry, Steps
from cloud_bridge.answering.topics.reading import MAX_KEYFRAMES_READ, keep_reading
from cloud_bridge.answering.topics.scene import describe
from cloud_bridge.answering.topics.text import answer_in
from cloud_bridge.core.naming import name_in_fact
from cloud_bridge.core.words import key_words
from cloud_bridge.intents.responses import response
from cloud_bridge.perception.barcodes import Barcode
from cloud_bridge.perception.inspection import Inspection
from cloud_bridge.perception.products import look_up
from saccade.errors import SaccadeError
from saccade.ocr.text import UNCLEAR, TextLine

_MAX_CODES_SAID = 3
_LARGEST_LINES, _LARGEST_WORDS = 3, 16
# What is in a thing, or what sort it is, does not show in its shape.
_NEEDS_PRINT = re.compile(
    r"\b(?:kind|type|sort|flavou?r|brand|make|model|variety|name|title|scent|which|inside"
    r"|contents?|contains?|medic\w+|pills?|tablets?|of what|what(?:'s| is) in (?!front|my))",
    re.I,
)

log = logging.getLogger(__name__)


async def scan_code(inquiry: Inquiry) -> Steps:
    """Say what a barcode or a QR code holds. An address in it is never opened."""

    async def judge(inspection: Inspection) -> Obstacle | None:
        if await inspection.codes():
            return None
        if fault := inspection.photo.fault:
            return fault_obstacle(fault)
        return Obstacle([response("no_code"), response("no_code_help")])

    if inquiry.about_the_photo:
        async for sentence in Aim(inquiry, judge).sentences():
            yield sentence
    codes, when = await _codes_in_view(inquiry)
    if not (codes or inquiry.about_the_photo):
        yield response("no_code_seen")
    for sentence in when:
        yield sentence
    for code in codes[:_MAX_CODES_SAID]:
        for sentence in await _contents(inquiry, code):
            yield sentence


async def identify(inquiry: Inquiry) -> Steps:
    """Name a thing by its barcode, or else by its print and, where that will do, its look."""
    for_product = inquiry.subject.topic == "product"
    needs_print = for_product or bool(_NEEDS_PRINT.search(inquiry.query.question))
    if not inquiry.about_the_photo:
        codes, when = await _codes_in_view(inquiry) if for_product else ([], [])
        for sentence in [*when, *await _contents(inquiry, codes[0])] if codes else ():
            yield sentence
        if not codes:
            async for step in describe(inquiry):
                yield step
        return

    async def codes_in(inspection: Inspection) -> list[Barcode]:
        codes = await (inspection.codes() if needs_print else inspection.plain_codes())
        return [code for code in codes if code.kind == "product"]

    async def judge(inspection: Inspection) -> Obstacle | None:
        fault = inspection.photo.fault
        if inquiry.capable:
            return fault_obstacle(fault) if fault in ("dark", "covered") else None
        if not (fault or needs_print) or await codes_in(inspection) or await inspection.has_text():
            return None
        if await recall.corrections_of_view(inquiry):
            return None
        return await unreadable(inspection)

    aim = Aim(inquiry, judge)
    async for sentence in aim.sentences():
        yield sentence
    if aim.failed or not inquiry.photo:
        return
    inspection = await inquiry.inspect(inquiry.photo.evidence)
    codes = await codes_in(inspection)
    named, said = await _name(inquiry, codes[0]) if codes else (False, [])
    for sentence in said:
        yield sentence
    if named:
        return
    if codes and for_product:
        yield response("unknown_product", text=codes[0].text)
    if inquiry.capable:
        # Reading takes seconds, which a question that the look of a thing answers need not wait.
        findings = await findings_in(inspection) if needs_print else []
        seen = [as_data("Its barcode", codes[0].text)] if codes and not findings else findings
        yield with_findings(inquiry, seen)
        return
    async for step in _by_look_and_print(inquiry, inspection, needs_print, bool(codes)):
        yield step


async def _by_look_and_print(
    inquiry: Inquiry, inspection: Inspection, needs_print: bool, has_code: bool
) -> Steps:
    if corrected := await recall.corrections(inquiry):
        yield corrected[0]
        return
    by_look = not (needs_print or inspection.photo.fault)
    if by_look:
        yield inquiry.query
    if await inspection.has_text():
        await keep_reading(inquiry, inspection)
    for_product = inquiry.subject.topic == "product"
    if needs_print and not for_product and (answer := await answer_in(inquiry, inspection)):
        for sentence in answer:
            yield sentence
        return
    largest = _largest_print(await inspection.lines())
    if not (by_look or (has_code and for_product)):
        yield response("by_print_only" if largest else "cannot_tell")
    if largest:
        yield response("largest_print", text=largest)
    elif not (by_look or has_code):
        yield response("label_help")
    if has_code and for_product:
        yield response("name_it")


async def _codes_in_view(inquiry: Inquiry) -> tuple[list[Barcode], list[str]]:
    """The codes in the photo, or else in a keyframe, with a sentence that says when that was."""
    if inquiry.photo and inquiry.about_the_photo:
        return await (await inquiry.inspect(inquiry.photo.evidence)).codes(), []
    keyframes = [each for each in inquiry.query.evidence if not each.fresh]
    for keyframe in keyframes[:MAX_KEYFRAMES_READ]:
        if codes := await (await inquiry.inspect(keyframe)).codes():
            inquiry.cite(keyframe)
            return codes, [
                response("seen_code", when=inquiry.when(keyframe.age_s, keyframe.certain))
            ]
    return [], []


async def _contents(inquiry: Inquiry, code: Barcode) -> list[str]:
    _, said = await _name(inquiry, code) if code.kind == "product" else (False, [])
    return [*said, response(f"{code.kind}_code", text=code.text)]


async def _name(inquiry: Inquiry, code: Barcode) -> tuple[bool, list[str]]:
    """Whether the wearer or else Open Food Facts has a name for a product, and what to say."""
    for fact in (await inquiry.all_memories()).facts:
        if name := name_in_fact(fact.text, code.text):
            inquiry.recall([fact])
            return True, [response("named_product", name=name)]
    settings = inquiry.specialists.settings
    if not settings.open_food_facts:
        return False, []
    try:
        product = await look_up(code.text, settings.open_food_facts_url)
    except SaccadeError as error:
        log.warning("Cannot look a product up: %s", error)
        return False, [error.spoken]
    if product is None:
        return False, [response("not_listed")]
    parts = [product.brand, product.name, product.quantity]
    said = [response("listed_product", name=", ".join(filter(None, parts)))]
    if product.allergens:
        said.append(response("listed_allergens", names=", ".join(product.allergens)))
    return True, said


def _largest_print(lines: list[TextLine]) -> str:
    """The few tallest lines that have a word in them, in reading order."""
    worded = [
        line
        for line in lines
        if UNCLEAR not in line.text
        and any(len(word) > 2 and word.isalpha() for word in key_words(line.text))
    ]
    tallest = sorted(worded, key=lambda line: -line.size)[:_LARGEST_LINES]
    words = ", ".join(line.text for line in worded if line in tallest).split()
    return " ".join(words[:_LARGEST_WORDS]).rstrip(",.")
