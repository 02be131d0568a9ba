"""Recognise chats, which are lists of messages.

A chat looks like a list of records, but it is content to show to workers.
"""

from typing import Any


def is_chat(value: Any) -> bool:
    """Return whether a value is a list of chat messages.

    Every message needs a role, but one that only calls a tool may have no content.
    """
    return (
        isinstance(value, list)
        and all(isinstance(message, dict) and "role" in message for message in value)
        and any("content" in message for message in value)
    )


def as_chat(value: Any) -> Any:
    """Turn a chat that Hugging Face stored as one list for each key into a list of messages.

    Any other value is returned unchanged.
    """
    if not (isinstance(value, dict) and value.keys() >= {"role", "content"}):
        return value
    lists = list(value.values())
    if not all(isinstance(part, list) and len(part) == len(lists[0]) for part in lists):
        return value
    return [dict(zip(value, message, strict=True)) for message in zip(*lists, strict=True)]
