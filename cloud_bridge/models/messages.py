"""The conversion of prompts and tool results to the messages that pydantic-ai sends."""

from collections.abc import Sequence

from pydantic_ai import messages

from cloud_bridge.core.prompt import Picture, Prompt
from cloud_bridge.models.tool_calls import ChatContext

_LOW_RESOLUTION = {"media_resolution": {"level": "MEDIA_RESOLUTION_LOW"}}


def count_pictures(chat: ChatContext) -> int:
    shown = (len(each.pictures) for _, results in chat.steps for each in results)
    return len(chat.prompt.pictures) + sum(shown)


def to_messages(chat: ChatContext, pictures: int, grades: bool) -> list[messages.ModelMessage]:
    """If not all of the pictures fit, those that were asked for last are kept."""
    prompt, later = chat.prompt, list[messages.ModelMessage]()
    for response, results in reversed(chat.steps):
        parts: list[messages.ModelRequestPart] = [
            messages.ToolReturnPart(call.tool_name, result.text, call.tool_call_id)
            for call, result in zip(response.reply.tool_calls, results, strict=True)
        ]
        if shown := [picture for each in results for picture in each.pictures]:
            content = _content(shown[:pictures], grades) or ["The pictures are no longer shown."]
            parts.append(messages.UserPromptPart(content))
            pictures = max(pictures - len(shown), 0)
        later[:0] = [response.reply, _request(parts, prompt)]
    content = [*_content(prompt.pictures[:pictures], grades), *filter(None, [prompt.notes])]
    return [_request([messages.UserPromptPart([*content, prompt.question])], prompt), *later]


def _request(parts: Sequence[messages.ModelRequestPart], prompt: Prompt) -> messages.ModelRequest:
    return messages.ModelRequest(parts=parts, instructions=prompt.instructions or None)


def _content(pictures: Sequence[Picture], grades: bool) -> list[messages.UserContent]:
    content: list[messages.UserContent] = []
    for picture in reversed(pictures):  # the best goes next to the question
        grade = _LOW_RESOLUTION if grades and picture.coarse else None
        data = messages.BinaryContent(picture.jpeg, media_type="image/jpeg", vendor_metadata=grade)
        content += [picture.caption, data]
    return content
