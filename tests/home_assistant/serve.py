"""A real Home Assistant with its demo devices, on loopback. It runs in an environment of its own.

Usage: python serve.py FOLDER. FOLDER has configuration.yaml, and gets `token` once it is up.
"""

import asyncio
import sys
from datetime import timedelta
from pathlib import Path

from homeassistant import bootstrap, runner
from homeassistant.auth.models import TOKEN_TYPE_LONG_LIVED_ACCESS_TOKEN
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity


async def serve(folder):
    # Its web pages are not needed, and nor is anything that would call its makers.
    bootstrap.DEFAULT_INTEGRATIONS.clear()
    bootstrap.CRITICAL_INTEGRATIONS.clear()
    hass = await bootstrap.async_setup_hass(runner.RuntimeConfig(str(folder)))
    await hass.async_start()
    await hass.async_block_till_done()
    for lock in hass.states.async_entity_ids(("lock", "alarm_control_panel")):
        async_expose_entity(hass, "conversation", lock, True)  # as an owner would have to
    await hass.auth.async_create_user("Owner", group_ids=["system-admin"])
    user = await hass.auth.async_create_user("Saccade", group_ids=["system-users"])
    refresh = await hass.auth.async_create_refresh_token(
        user,
        client_name="Saccade",
        token_type=TOKEN_TYPE_LONG_LIVED_ACCESS_TOKEN,
        access_token_expiration=timedelta(days=1),
    )
    token = hass.auth.async_create_access_token(refresh)
    await asyncio.to_thread((folder / "token").write_text, token)
    await asyncio.Future()


if __name__ == "__main__":
    asyncio.run(serve(Path(sys.argv[1])))
