"""Helpers that several of the device's tests share."""

import psutil

from saccade import wire


def at(t, boot="b"):
    return wire.DeviceTime(boot=boot, t=t)


def erasure(end, seconds, boot="b", utc=None):
    span = wire.BootSpan(boot=boot, start=end - seconds, end=end)
    return wire.Erasure(id="forget", at=at(end, boot), spans=[span], utc=utc)


def children():
    return set(psutil.Process().children())
