"""Which games to play: numbered deals, or board files."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice
from os import PathLike
from pathlib import Path

from yukon_env.errors import YukonError
from yukon_env.text.board_text import format_board, parse_board, read_board
from yukon_env.text.deals import checked_deal
from yukon_experiments.support.typed import split_list

MAX_DEALS, MAX_BOARDS = 1_000_000, 10_000
_LONG_RANGE = 100  # no choice of deals by their cards or results leaves runs this long
Deal = int | str  # a deal's number, or a board's name


def _parse_deals(text: str) -> Iterable[int]:
    spans: list[range] = []
    for part in split_list(text, "deals"):
        try:
            ends = [checked_deal(end) for end in re.split("[-–]", part, maxsplit=1)]
        except YukonError as error:
            raise YukonError(f"{error}; deals are a number, FIRST-LAST or a comma list of those") from None
        first, last = ends[0], ends[-1]
        if last < first:
            raise YukonError(f"the deals {first}-{last} run backwards")
        spans.append(range(first, last + 1))
    if sum(span.stop - span.start for span in spans) > MAX_DEALS:
        raise YukonError(f"too many deals: the limit is {MAX_DEALS:,}")
    return (deal for span in spans for deal in span)


def _refuse_repeats(what: str, names: Iterable[Deal]) -> None:
    for name, times in Counter(names).most_common(1):
        if times > 1:
            raise YukonError(f"{what} {name} is given twice")


def checked_deals(deals: str | int | Iterable[int]) -> list[int]:
    """Deal numbers from numbers, or from text such as `1-100,580`."""
    given = _parse_deals(deals) if isinstance(deals, str) else deals if isinstance(deals, Iterable) else [deals]
    numbers = list(islice(given, MAX_DEALS + 1))
    if not 1 <= len(numbers) <= MAX_DEALS:
        raise YukonError(f"give from 1 to {MAX_DEALS:,} deals")
    numbers = [checked_deal(number) for number in numbers]
    _refuse_repeats("deal", numbers)
    return numbers


def stored_deals(text: str) -> list[int]:
    """Deals that `deals_text` wrote, whose commas are no slips."""
    return checked_deals(text.replace(",", " ,"))


def is_sample(deals: Iterable[Deal]) -> bool:
    """Whether they can pass for fresh shuffles: one range of deals, or several long ones."""
    numbers = list(deals)
    if len(numbers) < 2 or not all(isinstance(deal, int) for deal in numbers):
        return False
    spans = _spans(sorted(map(int, numbers)))
    return len(spans) == 1 or all(last - first + 1 >= _LONG_RANGE for first, last in spans)


def _spans(deals: list[int]) -> list[list[int]]:
    spans: list[list[int]] = []
    for deal in deals:
        if spans and spans[-1][1] == deal - 1:
            spans[-1][1] = deal
        else:
            spans.append([deal, deal])
    return spans


def deals_text(deals: list[int]) -> str:
    """The shortest text that `checked_deals` reads as these."""
    return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in _spans(deals))


def checked_boards(boards: Mapping[str, str] | Iterable[str | PathLike[str]]) -> dict[str, str]:
    """Clean board texts by name, from texts by name or from files. A file's folder is named only if it must be."""
    given = [boards] if isinstance(boards, str | PathLike) else list(islice(boards, MAX_BOARDS + 1))
    if not 1 <= len(given) <= MAX_BOARDS:
        raise YukonError(f"give from 1 to {MAX_BOARDS:,} boards")
    if isinstance(boards, Mapping):
        return {str(name): format_board(parse_board(text)) for name, text in boards.items()}
    files = [Path(file) for file in given]
    _refuse_repeats("board", map(str, files))
    names = Counter(file.name for file in files)
    return {file.name if names[file.name] == 1 else str(file): read_board(file) for file in files}
