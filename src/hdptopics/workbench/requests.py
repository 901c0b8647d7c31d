"""The values in a request, checked."""

import re
from typing import Any

from flask import request

from hdptopics.errors import InputError


def optional[T](name: str, kind: type[T]) -> T | None:
    """A value from the JSON body, or None if it is missing or blank."""
    value = _body().get(name)
    return None if value in (None, "") else _checked(name, value, kind)


def required[T](name: str, kind: type[T]) -> T:
    return _checked(name, _body().get(name), kind)


def several[T](name: str, kind: type[T]) -> list[T]:
    return [_checked(name, value, kind) for value in optional(name, list) or []]


def id_or_name(name: str) -> int | str:
    return required(name, str) if isinstance(_body().get(name), str) else required(name, int)


def how_to_read() -> dict[str, Any]:
    """The keywords for reading a file that the body has."""
    names = ("id", "date", "group", "weight", "date_order", "format", "encoding", "delimiter", "sheet")
    given = {name: optional(name, str) for name in names}
    return _known(given | {"header": optional("header", int), "text": several("text", str) or None})


def whole_number(name: str) -> int | None:
    """A value from the address."""
    text = request.args.get(name)
    if text is not None and not re.fullmatch(r"-?\d{1,15}", text):
        raise InputError(f"The {name} must be a whole number.")
    return None if text is None else int(text)


def row_filters() -> dict[str, Any]:
    """The filters of `Run.page` that the address has."""
    names = ("group", "since", "until", "words", "meaning", "order")
    given = {name: request.args.get(name) for name in names}
    return _known(given | {"topic": whole_number("topic"), "unsure": "unsure" in request.args or None})


def _known(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _body() -> dict[str, Any]:
    return _checked("request", request.get_json(), dict)


def _checked[T](name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind) or isinstance(value, bool):
        raise InputError(f"The {name} is missing, or of the wrong kind.")
    return value
