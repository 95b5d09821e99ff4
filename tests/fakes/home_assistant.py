"""Home Assistant's WebSocket, with replies like those that 2026.12 gave for its demo devices."""

from aiohttp import web

TOKEN = "a-long-lived-token"
NAMES = {
    "light.kitchen_lights": "Kitchen Lights",
    "lock.front_door": "Front Door",
    "lock.bolt": "Cellar Bolt",
    "cover.garage_door": "Garage Door",
    "switch.relay": "Backdoor Relay",
    "scene.both": "Switch on and off",
    "media_player.study": "Study",
}
# What each sentence works, whether that is an exact match, and the reply.
SENTENCES = {
    "turn off the kitchen lights": ("light.kitchen_lights", True, "Turned off the light"),
    "turn off the study lamp": ("media_player.study", False, "Turned off the media player"),
    "unlock the front door": ("lock.front_door", True, "Unlocking"),
    "turn off the front door": ("lock.front_door", False, "Unlocking"),
    "turn off the celler": ("lock.bolt", False, "Unlocking"),
    "open the garage door": ("cover.garage_door", True, "Opening"),
    "turn on the backdoor relay": ("switch.relay", True, "Turned on the switch"),
}


class HomeAssistant:
    """`worked` lists the entities that it has acted on. If it `hangs`, it never replies."""

    def __init__(self):
        self.worked, self.hangs = [], False
        self.app = web.Application()
        self.app.router.add_get("/api/websocket", self._serve)

    async def _serve(self, request):
        await (socket := web.WebSocketResponse()).prepare(request)
        await socket.send_json({"type": "auth_required", "ha_version": "2026.12.4"})
        signed_in = (await socket.receive_json())["access_token"] == TOKEN
        await socket.send_json({"type": "auth_ok" if signed_in else "auth_invalid"})
        if not signed_in:
            await socket.close()
        async for message in socket:
            result = self._result(asked := message.json())
            if not (self.hangs and asked["type"] == "conversation/process"):
                await socket.send_json({"id": asked["id"], "success": True, "result": result})
        return socket

    def _result(self, asked):
        if asked["type"] == "get_states":
            return [
                {"entity_id": id, "attributes": {"friendly_name": n}} for id, n in NAMES.items()
            ]
        if asked["type"] == "conversation/agent/homeassistant/debug":
            return {"results": [_dry_run(each.lower()) for each in asked["sentences"]]}
        id, _, speech = SENTENCES.get(asked["text"].lower(), (None, False, "Sorry, no such device"))
        self.worked += [id] if id else []
        done = {"success": [{"name": NAMES.get(id), "type": "entity", "id": id}], "failed": []}
        reply = {
            "response_type": "action_done" if id else "error",
            "speech": {"plain": {"speech": speech}},
        }
        return {"response": reply | {"data": done if id else {"code": "no_valid_targets"}}}


def _dry_run(sentence):
    id, is_exact, _ = SENTENCES.get(sentence, (None, False, ""))
    targets = {id: {"matched": True}} if is_exact else {}
    return {
        "intent": {"name": "HassTurnOff"},
        "match": is_exact,
        "targets": targets,
        "source": "builtin",
    }
