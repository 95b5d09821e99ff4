"""A script for the model server: it proposes a crop, and can read a label only in one."""

import json

from tests.fakes.model_server import chat, pictures_in

CROP = {"rationale": "crop", "settings": {"focus": "text", "keep_overview": False}}


def reads_only_a_close_up(body):
    told = json.dumps(body["messages"][0])
    if "Propose one change" in told:
        return chat([json.dumps(CROP)])
    close = "image_url" in json.dumps(body) and pictures_in(body)[-1].shape[1] < 600
    return chat(["Two tablets." if close else "A room."])
