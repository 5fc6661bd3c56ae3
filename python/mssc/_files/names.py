"""What a column's name says about it."""

import re
from functools import lru_cache

# From the surest to the least sure.
CLASS_WORDS = ["class", "label", "target", "truth", "species", "cluster", "category", "variety", "cultivar"]
CLASS_WORDS += ["diagnosis", "outcome", "group", "type", "classes", "labels", "targets", "clusters"]
SURE_CLASS_WORDS = CLASS_WORDS[:4]

ID = re.compile(r"(.* )?(id|ids|uuid|idnumber|identifier)( .*)?|unnamed 0( \d+)?|(tele)?phone( no| number)?")
# These name rows only if the column holds distinct whole numbers: "index" can be a measure too.
LIKELY_ID = re.compile(
    r".*id|(.* )?(index|idx|key|code|no|nr|num|number)|"
    r"|row|rownames|sample|subject|patient|case|record|obs|observation|item|customer|serial"
)
DATE = re.compile(r"(.* )?(date|day|datum|fecha)( .*)?")

_CODE_WORDS = ("id", "name", "no", "number", "code", "index")
_TRUTH_WORDS = ("true", "ground", "actual", "known", "predicted", "class", "cluster")


@lru_cache(maxsize=1)
def plain(name: str) -> str:
    """The name's words in lower case: "tree id" for "TreeID"."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return " ".join(words) or name.strip("#_")


def class_word(name: str) -> str | None:
    words = plain(name).split()
    if len(words) > 1 and words[-1] in _CODE_WORDS:
        words.pop()
    return words[-1] if words and words[-1] in CLASS_WORDS else None


def is_class_name(name: str) -> bool:
    return class_word(name) is not None


def is_qualified(name: str) -> bool:
    """Whether another word may change what the class word means, as in "sales target"."""
    *others, last = plain(name).split()
    return last not in _CODE_WORDS and any(word not in _TRUTH_WORDS for word in others)
