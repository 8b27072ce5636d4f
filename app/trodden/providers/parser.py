"""spaCy's English pipeline."""

from pathlib import Path
from typing import TYPE_CHECKING

from trodden.domain.errors import StartupError

if TYPE_CHECKING:
    from spacy.language import Language


def load_parser(folder: Path) -> "Language":
    # Importing spaCy takes a second and 100 MB, which a process that only serves the API need not pay.
    import spacy

    try:
        return spacy.load(folder, exclude=["lemmatizer", "senter"])
    except (OSError, ValueError) as error:
        raise StartupError(f"The parser's model in {folder} cannot be read. Delete it to fetch it again.") from error
