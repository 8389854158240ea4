"""Translating the ways in which people write unknown cards, empty columns and foundations into our spelling."""

import re

UNKNOWN = "<??>"
CARD = r"(?:(?:10|[2-9TJQKA])[CDHS♣♦♥♠♧♢♡♤]|[🂡-🃞])[\ufe0e\ufe0f]?"
_SIGNS = r"[?X*_🂠▒░▓█■□]{1,2}|--|FD"
_BRACKETED = rf"[<\[({{] ?(?:{_SIGNS}|##?|\.\.)? ?[>\])}}]"
MARK = rf"{_BRACKETED}|{_SIGNS}"

HOME_LINE = re.compile(r"\W*+Home ?:(.*)", re.IGNORECASE)

_GAP = r"[\s,;|\"']"
_STARTS, _ENDS = r"(?<![^\s,;|\"':.)>\]\ufeff])", r"(?![^\s,;|\"'<\[])"
_A_MARK = re.compile(rf"{_BRACKETED}|{_STARTS}(?:{_SIGNS}){_ENDS}", re.IGNORECASE)
_A_COUNT = re.compile(
    rf"{_STARTS}(?:(\d) ?[X×*] ?(?:{MARK})|(?:{MARK}) ?[X×*] ?(\d)|[<\[(](\d)[>\])]"
    rf"|[<\[(]?(\d) (?:FACE.?DOWN|DOWN|HIDDEN|UNKNOWN)[>\])]?){_ENDS}",
    re.IGNORECASE,
)
_SIGN_OF_A_COLUMN = re.compile(rf"(?<!\w){CARD}(?!\w)|\?\?", re.IGNORECASE)
_LABEL = r"[\s|\"'\ufeff]*+(?:(?:COL(?:UMN)?|PILE|PLAY) ?\d ?[:.)]?|\d ?[:.)|]|:)?"
_EMPTY_COLUMN = re.compile(rf"({_LABEL})\s*(?:--?|\.\.|[<\[(]?EMPTY[>\])]?)\s*", re.IGNORECASE)


def _respelled(line: str, hashes: str | None) -> str:
    line = re.sub(r"(?<=[🂠-🃞])(?=[🂠-🃞])", " ", line)
    if home := HOME_LINE.match(line):
        return " ".join(["Foundations:", *(word for word in home[1].split() if not word.endswith("-"))])
    if empty := _EMPTY_COLUMN.fullmatch(line):
        return empty[1].strip() or ":"
    if hashes and (run := re.match(rf"(?i)({_LABEL}{_GAP}*+)((?:{hashes}{_GAP}++)+)(?={CARD}|{MARK}|<|$)", line)):
        line = run[1] + run[2].replace(hashes, UNKNOWN) + line[run.end() :]
    if not _SIGN_OF_A_COLUMN.search(line):
        return line
    return _A_MARK.sub(UNKNOWN, _A_COUNT.sub(lambda count: UNKNOWN * int(count[count.lastindex or 0]), line))


def respellings(text: str) -> list[str]:
    """Return the possible readings of a text. There can be several, since `#` may be a comment or a card."""

    def respelled(hashes: str | None) -> str:
        return "\n".join(_respelled(line, hashes) for line in text.splitlines())

    as_comments, as_pairs = respelled(None), respelled("##")
    return [as_comments, as_pairs if "<" in as_pairs else respelled("#")]
