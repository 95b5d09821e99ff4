from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cloud_bridge.answering.fields.amounts import amounts_in
from cloud_bridge.answering.fields.answer import MAX_LINES, answer_from_text, asks_for_a_field
from cloud_bridge.answering.fields.dates import Day, dates_in
from cloud_bridge.answering.fields.figures import in_digits
from cloud_bridge.answering.fields.quoting import MORE_OUT_OF_VIEW, PART_MISSING
from cloud_bridge.answering.fields.totals import DOES_NOT_ADD_UP
from cloud_bridge.answering.speech.words import cardinal
from saccade.ocr.text import TextLine

TOTAL = "What's the total?"
RECEIPT = (
    "Corner Foods Ltd; Tel: 020 7946 0123 Fax: 020 7946 0999; 11/04/26 14:22; Item|Qty|Total"
    "; COLGATE TOTAL|3.99; Bananas; 2 x 0.62|1.24; Total Qty|3; Sub-total|5.23; Total tax|0.33"
    "; TOTAL|5.56; Cash|10.00; Change due|4.44; Tax summary; Total|5.23|0.33"
)
BILL = (
    "City Power; Account number|Amount due|Due date; 4411-2290|$84.12|Jan 15, 2027"
    "; Previous balance|$90.00; Payment received|-$90.00; Statement date: 12/20/2026"
)
PACKET = (
    "Ingredients: wheat flour, sugar, coconut, nutmeg.; May contain traces of; peanuts."
    "; Nutrition|per 100g|per bar; Sugars|30g|6g; ^Oven: bake for 25 minutes."
    "; ^Microwave: heat for 4 mins, stir, then; 2 mins.; ^Storage: keep frozen"
)


def ask(question, text, incomplete=False):
    """Lines are parted by ";". One that is cut has "<" or ">", and "^" starts a paragraph."""
    lines = [
        TextLine(
            line.strip("<>^").replace("|", "\t"),
            starts_paragraph="^" in line,
            cut=tuple(end for mark, end in (("<", "start"), (">", "end")) if mark in line),
        )
        for line in text.split("; ")
    ]
    return answer_from_text(question, lines, date(2026, 12, 29), incomplete)


@pytest.mark.parametrize(
    ("text", "total"),
    [
        (RECEIPT, "5.56"),
        ("Choc bar|£2.00; Total savings|-£0.30; Total to pay|£1.70; Cash|£5.00", "£1.70"),
        ("Milch|1,19 B; SUMME|11,19; Geg. BAR|20,00; Rückgeld|8,81", "11,19"),
        ("Total HT|1 000,00 €; TVA 20%|200,00 €; Total TTC|1 200,00 €", "1 200,00 €"),
        ("小計|¥1,000; 合計|¥1,100; お預り|¥2,000; お釣り|¥900", "¥1,100"),
        ("Total|22.91; Rounding adj|-.01; Rounding|22.90; Cash|50.00; Change|27.10", "22.90"),
        ("Total|9.37; Rounding|-0.02; Cash|10.00; Change|0.65", "9.37, before rounding"),
        ("Total|22.00; Tip|4.00; Total|26.00; Visa|26.00", "26.00"),
        ("Total|22.00; Tip ____; Total ____; Suggested tip; 18% Tip 3.96 Total 25.96", "22.00"),
        ("Net total|20.00; VAT|4.00; Gross total|24.00", "24.00"),
        ("Tea|3.00; T0TAI incl. GST; RM 3.00; Total includes 6% GST|0.17", "RM 3.00"),
        ("Milk|3.20; Tax|0.10; BALANCE|3.30; Visa|3.30", "3.30"),
    ],
)
def test_the_total_is_told_from_the_figures_around_it(text, total):
    assert ask(TOTAL, text) == [f"The total is {total}."]


@pytest.mark.parametrize("incomplete", [True, False])
def test_no_other_figure_stands_in_for_a_total_that_is_out_of_view(incomplete):
    lines = RECEIPT.split("; ")
    for count in range(1, lines.index("TOTAL|5.56") + 1):
        assert ask(TOTAL, "; ".join(lines[:count]), incomplete) == []


@pytest.mark.parametrize(
    "text",
    [
        "Tea|20.00; <TOTAL|20.00",
        "Tea|20.00; TOTAL|22.00>",
        "Total|22.91; Rounding|-0.01",
        "Total|22.91; Rounding",
        "Total|20.00; Tax|1.82",
        "Tea|22.91; Total incl. tax|22.91",
        "Total|RM 85 54; Thank you",
        "Total|20.00; VAT|4.00; [unclear]|24.00",
        "Total|20.00; Discount|2.00; Total|[unclear]; Cash|50.00",
    ],
)
def test_a_total_that_is_cut_or_is_not_the_last_word_is_withheld(text):
    assert ask(TOTAL, text) == []


def test_a_total_at_the_edge_of_the_photo_needs_the_payment_below_it():
    assert ask(TOTAL, "Tea|3.00; Total|3.00", incomplete=True) == []
    assert ask(TOTAL, "Total|3.00; Cash|5.00", incomplete=True) == ["The total is 3.00."]
    assert ask(TOTAL, "Tea; " * (MAX_LINES - 1) + "Total|3.00; Total|9.00") == []


def test_a_total_that_the_arithmetic_contradicts_is_doubted_and_not_corrected():
    said = ask(TOTAL, "Subtotal|20.00; Tax|2.00; Total|28.00")
    assert said == ["The total is 28.00.", DOES_NOT_ADD_UP]


@pytest.mark.parametrize(
    ("text", "question", "first"),
    [
        (RECEIPT, "How much was the tax?", 'It says "Total tax 0.33".'),
        (RECEIPT, "What's the total before tax?", 'It says "Sub-total 5.23".'),
        (RECEIPT, "How much change did I get?", 'It says "Change due 4.44".'),
        (RECEIPT, "How much did I pay for the bananas?", 'It says "Bananas 2 x 0.62 1.24".'),
        (RECEIPT, "What's the phone number?", "The phone number is 020 7946 0123."),
        (RECEIPT, "Which shop is this from?", 'The name on it is "Corner Foods Ltd".'),
        (RECEIPT, "What's the date on it?", "The date on it is 11/04/26."),
        (BILL, "How much do I owe?", "The amount due is $84.12."),
        (BILL, "What's the date on this bill?", "The date on it is 12/20/2026."),
        (BILL, "What's my account number?", 'It says "Account number 4411-2290".'),
        (BILL, "Who is this from?", 'At the top it says "City Power".'),
        (PACKET, "Does it contain nuts?", 'It says "May contain traces of peanuts."'),
        (
            PACKET,
            "How long do I cook this in the microwave?",
            'It says "Microwave: heat for 4 mins, stir, then 2 mins."',
        ),
        ("Free from:; nuts", "Any nuts in it?", 'It says "Free from: nuts".'),
        ("Model: XR-2; S/N: 9A77 1200", "What's the serial number?", 'It says "S/N: 9A77 1200".'),
        (
            "Cafe; WiFi password:; beans22",
            "What's the wifi password?",
            'It says "WiFi password: beans22".',
        ),
        ("Sale; $4.99", "How much is this?", 'It says "$4.99".'),
    ],
)
def test_a_field_is_given_as_it_is_printed(text, question, first):
    assert ask(question, text) == [first]


@pytest.mark.parametrize(
    "question",
    [
        "How much was the milk?",
        "When does it expire?",
        "What's the serial number?",
        "Does it contain nuts?",
        "What is this item?",
        "What colour are the bananas?",
    ],
)
def test_what_the_text_does_not_show_gets_no_answer(question):
    assert ask(question, RECEIPT.replace("11/04/26 ", "")) == []


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("EXP JUL 08 11", "That is 8 July 2011, which has passed."),
        ("USE BY 12/30/26", "That is 30 December 2026, which has not passed."),
        ("Use by 29.12.2026", "That is today."),
        ("Best before end; DEC 2026", "That is December 2026, which has not passed."),
        ("MFG|EXP; 01/2025|01/2028", "That is January 2028, which has not passed."),
        (
            "BB 03/01/2027",
            "That could be 3 January 2027 or 1 March 2027, and either way it has not passed.",
        ),
        ("EXP 03/27", "That could be 27 March or March 2027, so I can't tell if it has passed."),
        ("Use by 30 DEC", "It gives no year, so I can't tell if that has passed."),
        ("Best before: see lid; L12; 14.02.2027", "I can't tell if it is the expiry date."),
        ("EXP 14 MAR 20>", PART_MISSING),
    ],
)
def test_a_date_has_passed_only_if_every_reading_of_it_has(text, verdict):
    assert verdict in ask("Has this expired?", text)


def test_a_day_and_month_that_could_be_swapped_are_not_guessed():
    said = answer_from_text(
        "Is it out of date?", [TextLine("EXP 03/09/26")], date(2026, 6, 1), False
    )
    assert (
        said[1]
        == "That could be 3 September 2026 or 9 March 2026, so I can't tell if it has passed."
    )


def test_a_bill_says_whether_it_is_overdue():
    assert ask("When is it due?", BILL)[1] == "That is 15 January 2027, which has not passed."


def test_a_dose_is_quoted_whole_and_loses_the_word_at_a_cut():
    label = "Amoxicillin; Take ONE capsule three; times a day.; Qty: 21"
    whole = 'It says "Take ONE capsule three times a day."'
    assert ask("What's the dose?", label) == [whole]
    assert ask("What's the dose?", label, incomplete=True) == [whole, MORE_OUT_OF_VIEW]
    said = ask("How often do I take it?", "Take 1 tablet every 2>")
    assert said == ['It says "Take 1 tablet every \u2026"', PART_MISSING]


@pytest.mark.parametrize("incomplete", [True, False])
def test_an_allergen_is_never_said_to_be_absent(incomplete):
    (said,) = ask("Is there any egg in this?", PACKET, incomplete)
    assert said.endswith("so I can't rule it out.")
    assert ("part of the label is missing" in said) == incomplete


def test_a_nutrient_comes_with_the_amount_of_food_that_it_is_for():
    said = ask("How much sugar is in it?", PACKET)
    assert said == ['It says "Nutrition per 100g per bar".', 'It says "Sugars 30g 6g".']


def test_only_questions_that_need_print_ask_for_a_field():
    assert asks_for_a_field("When does this expire?")
    assert not asks_for_a_field("What is in front of me?")


@pytest.mark.slow
@settings(derandomize=True)
@given(st.integers(0, 10**8), st.dates(date(1990, 1, 1), date(2060, 1, 1)))
def test_amounts_numbers_and_dates_are_read_back_in_each_format(cents, day):
    value = Decimal(cents).scaleb(-2)
    for printed in (f"{value}", f"${value:,}", f"{value:,}".translate(str.maketrans(",.", ".,"))):
        assert [each.value for each in amounts_in(f"Total\t{printed}")] == [value]
    assert in_digits(cardinal(cents)) == str(cents)
    for form in ("%d/%m/%Y", "%m-%d-%Y", "%Y-%m-%d", "%d%b%y", "%B %d, %Y"):
        (found,) = dates_in(f"EXP {day:{form}} 10:30")
        assert Day(day.year, day.month, day.day) in found.readings


@pytest.mark.slow
@settings(derandomize=True, max_examples=150)
@given(
    st.lists(st.sampled_from([*"019.,/-$|<>^ ", "; ", "Total", "Cash", "due", "EXP", "May", "nut"]))
)
def test_any_text_gets_whole_sentences_or_none(parts):
    for question in (TOTAL, "Expired?", "Any nuts?", "Who sent it?", "How much is the nut?"):
        assert all(each[0].isupper() for each in ask(question, "".join(parts)))
