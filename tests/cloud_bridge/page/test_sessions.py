import time

from cloud_bridge.storage import devices
from tests.fakes.owner import signed_in, visitor


async def test_keys_and_sessions_are_stored_hashed_and_can_be_ended(bridge, monkeypatch):
    async with bridge.up(), signed_in(bridge) as owner, signed_in(bridge, key=owner.key) as phone:
        (cookie,) = owner.client.cookie_jar
        assert (cookie["httponly"], cookie["samesite"]) == (True, "Lax")
        stored = b"".join(path.read_bytes() for path in bridge.data.glob("*.db*"))
        assert not any(secret.encode() in stored for secret in (owner.key, cookie.value))
        await owner.post("/sign-out")
        assert bridge.devices.signed_in(cookie.value) is None
        assert (await phone.get("/")).status == 200
        key = bridge.devices.owner_key("ada")
        assert (await phone.get("/")).status == 401
        assert (await phone.post("/sign-in", key=owner.key)).status == 401
    session, later = bridge.devices.sign_in(key), time.time() + devices.SESSION_S + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert bridge.devices.signed_in(session) is None


async def test_guessing_at_keys_is_slowed_for_that_address_alone(bridge):
    async with bridge.up(), visitor(bridge) as guesser, visitor(bridge) as owner:
        guesser.client.headers["X-Forwarded-For"] = "192.0.2.7"
        tries = [await guesser.post("/sign-in", key="sac_0") for _ in range(12)]
        assert [each.status for each in tries] == [401] * 10 + [429] * 2
        assert 0 < int(tries[-1].headers["Retry-After"]) <= 60
        assert (await owner.post("/sign-in", key=bridge.devices.owner_key("ada"))).status == 200
