"""Replays Gemini CLI's log, in which later lines revise earlier ones, into one record for each message."""

from typing import Any

from pocketleaf.formats.reading.json_values import list_in, map_in, text_in
from pocketleaf.formats.transcripts.parser import Record


class GeminiLog:
    def __init__(self) -> None:
        self._header: Record = {}
        self._messages: dict[str, Any] = {}
        # The branches that were rewound, by the id of the message before them. Each ends with `$rewindTo`.
        self._rewound: dict[str, list[Any]] = {}

    def add(self, record: Record) -> None:
        if "$rewindTo" in record:
            self._rewind(text_in(record["$rewindTo"]))
        elif "$patch" in record:
            self._patch(map_in(record["$patch"]))
        elif fields := map_in(record.get("$set")) or (record if "sessionId" in record else {}):
            if "messages" in fields:
                self._messages = {}
            for message in list_in(fields.pop("messages", None)):
                self._put(message)
            self._header |= fields
        else:
            self._put(record)

    def records(self) -> list[Any]:
        first = [
            each for key, branch in self._rewound.items() if key not in self._messages for each in branch
        ]
        later = [each for key, own in self._messages.items() for each in (own, *self._rewound.get(key, ()))]
        return [{"$set": self._header}, *first, *later]

    def _put(self, message: Any) -> None:
        self._messages[text_in(map_in(message).get("id")) or f"#{len(self._messages)}"] = message

    def _rewind(self, target: str) -> None:
        if target not in self._messages:
            return
        keys = list(self._messages)
        index = keys.index(target)
        branch = self._rewound.setdefault(keys[index - 1] if index else "", [])
        for key in keys[index:]:
            branch += [self._messages.pop(key), *self._rewound.pop(key, ())]
        branch.append({"$rewindTo": target})

    def _patch(self, patch: Record) -> None:
        for update in map(map_in, [patch, *list_in(patch.get("updates"))]):
            message = map_in(self._messages.get(text_in(update.get("id"))))
            if "content" in update:
                message["content"] = update["content"]
            results = {
                text_in(call.get("id")): call for call in map(map_in, list_in(update.get("toolCalls")))
            }
            for call in map(map_in, list_in(message.get("toolCalls"))):
                result = results.get(text_in(call.get("id")), {}).get("result")
                # To save tokens, the agent replaces long output with a stub.
                if result and "<tool_output_masked>" not in str(result):
                    call["result"] = result
        # Only the last messages are taken back. Earlier ones did happen, and just leave the model's context.
        removed, first = set(map(text_in, list_in(patch.get("removeIds")))), ""
        for key in reversed(self._messages):
            if key not in removed:
                break
            first = key
        self._rewind(first)
