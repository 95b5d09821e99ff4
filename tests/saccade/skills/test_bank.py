"""The changes between versions of the bank."""

from hypothesis import given
from hypothesis import strategies as st

from saccade import wire
from saccade.skills.bank import Bank, apply_changes
from tests.support import skill

banks = st.dictionaries(st.sampled_from(["aa", "bb", "cc"]), st.sampled_from("xy")).map(
    lambda bodies: Bank(skill(name, body=body) for name, body in bodies.items())
)


@given(st.none() | banks, banks)
def test_changes_lead_from_any_bank_to_any_other(old, new):
    changes = wire.unpack(wire.BankChanges, wire.pack(new.changes_since(old)))
    assert apply_changes(old, changes).skills == new.skills
