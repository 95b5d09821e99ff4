import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cloud_bridge.answering.grounding import needs_evidence, unsupported

LABEL = ["Take 2 tablets", "every 24 hours", "500mg", "EXP 14 MAR 2027", "S/N: AB-12O4 5678"]
RECEIPT = [
    "Corner Shop",
    "Tel (020) 7946 0123",
    "03/11/2026 18:40",
    "Milk\t1.20",
    "Bread\t2,35",
    "Coffee\t8. 45",
    "Total\t$12.00",
]


@pytest.mark.parametrize(
    ("question", "sentence"),
    [
        ("What is here?", "There are three mugs and 2 people."),
        ("How many chairs are there?", "4."),
        ("How many pills are in my hand?", "There are 3 pills."),
        ("How many people are there?", "About 40 people."),
        ("Where is the door?", "It is at 2 o'clock, about 3.5 metres away."),
        ("Where is the door?", "Take two steps forward."),
        ("Which is mine?", "Take the red one, the 2nd from the left."),
        ("Who is it?", "A man of about 30 years, and it's his dog's ball."),
        ("What does it say?", "I can't tell what the label says at this distance."),
        ("What does it say?", 'Say "read this" and hold it closer.'),
        ("What is this?", "A 3D printer."),
        ("What is this?", "1. A lamp."),
        ("What is 15% of 80?", "It is 12."),
        ("What's twelve times twelve?", "One hundred and forty-four."),
        ("What is 250 divided by 4?", "62.5"),
    ],
)
def test_what_is_seen_or_worked_out_needs_no_evidence(question, sentence):
    assert not needs_evidence(sentence, question)


@pytest.mark.parametrize(
    ("question", "sentence"),
    [
        ("How often?", "Take it every 2 weeks."),
        ("How often?", "Every two weeks."),
        ("How often?", "Twice a day."),
        ("How many do I take?", "Take 3 tablets."),
        ("How many do I take?", "Four."),
        ("How strong is it?", "They are 500 mcg."),
        ("What's the serial number?", "1234567890"),
        ("What's the serial number?", "It is AB-1204-5679."),
        ("What's the serial number?", "It is AB1204567."),
        ("What's my balance?", "$100"),
        ("What's the total?", "The total is 13.20."),
        ("What's the total?", "Eleven dollars."),
        ("What's the total?", "The total is 14 and it was paid in cash."),
        ("When does it expire?", "March 15, 2027."),
        ("When does it expire?", "In 2029."),
        ("What time is on it?", "6:40 AM."),
        ("Which bus is it?", "It is bus 7 to town."),
        ("What does it say?", 'It says "Keep away from children".'),
        ("What does it say?", "The sign says no parking."),
        ("What is this?", "A book called 'Winter Light'."),
        ("Who do I call?", "Call 020 7946 0124."),
        ("How much are the milk and bread together?", "They come to 3.65."),
        ("Is it $45.50?", "Yes, it is $45.50."),
    ],
)
def test_an_invented_reading_is_unsupported(question, sentence):
    assert needs_evidence(sentence, question)
    assert unsupported(sentence, question, LABEL + RECEIPT)


@pytest.mark.parametrize(
    ("question", "sentence"),
    [
        ("How often?", "Take two pills every twenty-four hours."),
        ("How many do I take?", "Two."),
        ("How strong is it?", "They are 500 milligrams each."),
        ("What's the serial number?", "It is AB12045678."),
        ("When does it expire?", "On March 14th, 2027."),
        ("When does it expire?", "In March 2027."),
        ("When was it?", "On 3 November at 6:40 PM."),
        ("Who do I call?", "Call 020-7946-0123."),
        ("What's the total?", "Twelve dollars."),
        ("How much is the bread?", "Two dollars and thirty-five cents."),
        ("How much is the coffee?", "It costs $8.45."),
        ("What does it say?", 'It says "take 2 tablets every 24 hours".'),
        ("What does it say?", "The label says to take the tablets."),
        ("How much are the milk and bread together?", "They come to $3.55."),
        ("How much more is the coffee than the milk?", "It is 7.25 more."),
        ("Split it three ways.", "That is $4 each."),
        ("What's my change from $20?", "You get $8.00 back."),
        ("What should I tip?", "A 15% tip is $1.80, which makes $13.80."),
        ("What would 3 coffees cost?", "$25.35."),
        ("How much is in 2 tablets?", "2 tablets of 500 mg make 1,000 mg."),
    ],
)
def test_a_reading_in_any_format_and_a_sum_of_readings_are_supported(question, sentence):
    assert not unsupported(sentence, question, LABEL + RECEIPT)


def test_a_unit_that_was_cut_off_is_not_supplied():
    assert unsupported("Take one every 2 weeks.", "How often?", ["Take one every 2"])
    assert not unsupported("It is set to 72 degrees.", "What is it set to?", ["HEAT 72"])


def test_the_days_until_a_date_come_from_the_clock():
    evidence = ["Use by 14 MAR 2027", "It is 9:05 AM on Thursday, March 11, 2027."]
    assert not unsupported("It expires in 3 days.", "When does it expire?", evidence)
    assert unsupported("It expires in 4 days.", "When does it expire?", evidence)


@pytest.mark.slow
def test_sums_do_not_bear_out_invented_prices_on_a_long_receipt():
    chance = random.Random(0)
    cents = chance.sample(range(50, 2000), 40)
    receipt = [f"Item\t{each / 100:.2f}" for each in cents]
    invented = [each for each in chance.sample(range(50, 4000), 200) if each not in cents]
    question = "How much are the items together, and what is the difference?"
    passed = [n for n in invented if not unsupported(f"It is ${n / 100:.2f}.", question, receipt)]
    assert len(passed) <= 4


@pytest.mark.slow
@settings(derandomize=True, max_examples=200)
@given(st.lists(st.sampled_from([*"0129.,:/-$% \"'\n", "May", " one ", "hundred", "pm", "mg"])))
def test_a_sentence_is_always_supported_by_itself(parts):
    sentence = " ".join("".join(parts).split())
    needs_evidence(sentence, "Add up each half, times 0.")
    assert not unsupported(sentence, "What is it?", [sentence])
