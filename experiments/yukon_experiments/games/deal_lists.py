"""Reading which games to play: lists of numbered deals, or board files."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path

from yukon_env.errors import YukonError
from yukon_env.rules import Rules, combined_rules
from yukon_env.text.board_text import format_board, parse_board, read_board
from yukon_env.text.deals import checked_deal
from yukon_experiments.support.typed import split_list

MAX_DEALS, MAX_BOARDS = 1_000_000, 10_000
_LONG_RANGE = 100  # choosing deals by their cards or their results never leaves this many in a row
Deal = int | str  # a deal's number, or a board's name
Boards = Mapping[str, str] | Iterable[str | PathLike[str]] | PathLike[str]  # texts by name, or files


def _parse_deals(text: str) -> Iterable[int]:
    spans: list[range] = []
    for part in split_list(text, "deals"):
        # One hyphen makes a range. With more, it is one long number as PySolFC writes it: 12345-67890-12345.
        written = [part] if part.count("-") > 1 else re.split("[-–]", part, maxsplit=1)
        try:
            first, last = checked_deal(written[0]), checked_deal(written[-1])
        except YukonError as error:
            raise YukonError(f"{error}; write a number, FIRST-LAST or a comma-separated list of those") from None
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
    """Return a list of deal numbers, given numbers or text such as `1-100,580`.

    Raises:
        YukonError: If a number is not valid or is repeated, or if there are none or too many.
    """
    given = _parse_deals(deals) if isinstance(deals, str) else deals if isinstance(deals, Iterable) else [deals]
    numbers = list(islice(given, MAX_DEALS + 1))
    if not 1 <= len(numbers) <= MAX_DEALS:
        raise YukonError(f"give from 1 to {MAX_DEALS:,} deals")
    numbers = [checked_deal(number) for number in numbers]
    _refuse_repeats("deal", numbers)
    return numbers


def stored_deals(text: str) -> list[int]:
    """Read the text that `deals_text` wrote, without warning that a comma may be a thousands separator."""
    return checked_deals(text.replace(",", " ,"))


def _spans(deals: list[int]) -> list[list[int]]:
    """Return the first and last deal of each run of consecutive numbers."""
    spans: list[list[int]] = []
    for deal in deals:
        if spans and spans[-1][1] == deal - 1:
            spans[-1][1] = deal
        else:
            spans.append([deal, deal])
    return spans


def is_sample(deals: Iterable[Deal]) -> bool:
    """Return whether the deals can count as a random sample: they form one range, or several long ones."""
    numbers = list(deals)
    if len(numbers) < 2 or not all(isinstance(deal, int) for deal in numbers):
        return False
    spans = _spans(sorted(map(int, numbers)))
    return len(spans) == 1 or all(last - first + 1 >= _LONG_RANGE for first, last in spans)


def deals_text(deals: list[int]) -> str:
    """Return the shortest text that `checked_deals` reads as these deals."""
    return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in _spans(deals))


def checked_boards(boards: Boards, ranks: int | None = None) -> dict[str, str]:
    """Return clean board texts by name. A file's name includes its folder only if two files have the same name.

    Args:
        boards: Board texts by name, or board files.
        ranks: The number of ranks in play. By default each board states its own.

    Raises:
        YukonError: If a board is not valid, or if there are none or too many.
    """
    given = [boards] if isinstance(boards, str | PathLike) else list(islice(boards, MAX_BOARDS + 1))
    if not 1 <= len(given) <= MAX_BOARDS:
        raise YukonError(f"give from 1 to {MAX_BOARDS:,} boards")
    if isinstance(boards, Mapping):
        return {str(name): format_board(parse_board(text, ranks)) for name, text in boards.items()}
    files = [Path(file) for file in given]
    _refuse_repeats("board", map(str, files))
    names = Counter(file.name for file in files)
    return {file.name if names[file.name] == 1 else file.as_posix(): read_board(file, ranks) for file in files}


def boards_and_rules(
    boards: Boards | None, rules: Rules | None, **keywords: bool | int | None
) -> tuple[dict[str, str], Rules]:
    """Read the boards, if any, and work out the rules. Unless `ranks` is given, the boards decide it.

    Args:
        boards: As for `checked_boards`, or None.
        rules: The argument `rules`, or None if it was not given.
        **keywords: The individual fields of `Rules`. None stands for one that was not given.

    Returns:
        The board texts by name, and the rules.

    Raises:
        YukonError: If a board is not valid, or the boards do not all have the same number of ranks.
    """
    combined = combined_rules(rules, **keywords)
    if boards is None:
        return {}, combined
    texts = checked_boards(boards, combined.ranks if rules else keywords.get("ranks"))
    ranks = {parse_board(text).ranks for text in texts.values()}
    if len(ranks) > 1:
        raise YukonError(f"the boards have different numbers of ranks, {sorted(ranks)}; play each kind separately")
    return texts, replace(combined, ranks=ranks.pop())
