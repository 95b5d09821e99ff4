"""Damaged messages, and messages from a later release."""

import contextlib

import msgpack
from hypothesis import given
from hypothesis import strategies as st

from saccade import wire
from tests.support import keyframe

UPLOAD = wire.Upload(
    now=wire.DeviceTime(boot="b", t=1), records=[keyframe("k", at={"boot": "b", "t": 0})]
)


@given(st.integers(0, 120), st.binary(max_size=6), st.integers(0, 6))
def test_a_damaged_message_is_read_or_refused(at, noise, cut):
    data = wire.pack(UPLOAD)
    with contextlib.suppress(wire.BadMessage):
        assert wire.unpack(wire.Upload, data[:at] + noise + data[at + cut :]).now.t >= 0


def test_a_field_from_a_later_release_is_ignored():
    assert wire.unpack(wire.Upload, msgpack.packb(UPLOAD.model_dump() | {"new": 1})) == UPLOAD
