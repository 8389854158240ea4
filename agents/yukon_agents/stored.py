"""Reading the versioned JSON file that heads a stored folder."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from yukon_env.errors import YukonError
from yukon_env.text.files import read_text

_SIZE_LIMIT = 2**28  # bytes


class Versioned(BaseModel):
    """The header of a stored folder, which states the version of its format."""

    format: int


Content = TypeVar("Content", bound=Versioned)


def damaged(file: Path, error: Exception) -> YukonError:
    """Return the error for a file that could not be read, with the cause in one line."""
    cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).partition("\n")[0]
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        cause = ": ".join([*map(str, fault["loc"]), fault["msg"]])
    return YukonError(f"{file} is damaged: {cause}")


def read_versioned(file: Path, model: type[Content], known_format: int, kind_of_folder: str) -> Content:
    """Read and validate a folder's header, refusing formats that are newer than `known_format`."""
    if not file.is_file():
        cause = f"it has no {file.name}" if file.parent.is_dir() else "no such folder"
        raise YukonError(f"{file.parent} is not a {kind_of_folder}: {cause}")
    try:
        found = Versioned.model_validate_json(content := read_text(file, _SIZE_LIMIT, kind_of_folder)).format
        if not 1 <= found <= known_format:
            raise YukonError(f"{file} has format {found}, and this release reads up to {known_format}: upgrade yukon")
        return model.model_validate_json(content)
    except ValidationError as error:
        raise damaged(file, error) from None
