"""Numbers as people type them."""

import re
from decimal import Decimal

from yukon_env.errors import YukonError, excerpt

_NUMBER = re.compile(r"([+-]?(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?)([kKM]?)")
_MULTIPLES = {"": 1, "k": 1000, "K": 1000, "M": 1_000_000}


def read_number(text: str, whole: bool = False) -> int | float:
    """Return the number in text such as `100`, `.05`, `1e5`, `100_000`, `400k` or `2M`.

    Args:
        text: What the user typed.
        whole: Whether to require and return an int instead of a float.

    Raises:
        YukonError: For any other text. The message gives the cause, and the caller adds the name of the setting.
    """
    plain = text.strip().replace("−", "-")
    separators = r"[,'\s.]" if whole else r"[,'\s]"
    if re.fullmatch(rf"[1-9]\d{{0,2}}({separators}\d{{3}})+", plain):
        raise YukonError(f"write a number without thousands separators, not {excerpt(text)}")
    if re.fullmatch(r"[+-]?\d*,\d+([eE][+-]?\d+)?", plain):
        raise YukonError(f"write one number, with a point for decimals, not {excerpt(text)}")
    match = _NUMBER.fullmatch(plain)
    number = Decimal(match[1]) * _MULTIPLES[match[2]] if match else None
    if number is None or (whole and number != int(number)):
        raise YukonError(f"write a {'whole number' if whole else 'number'}, not {excerpt(text)}")
    return int(number) if whole else float(number)
