"""What each region's plates say and how they are laid out."""

import re
from dataclasses import dataclass, replace
from random import Random

from .common import ALPHABET, DIGITS, LETTERS, Span, chance

INDIAN_STATES = (
    "AN AP AR AS BR CG CH DD DL DN GA GJ HP HR JH JK KA KL LA LD MH ML MN MP MZ NL OD OR PB PY "
    "RJ SK TG TN TR TS UA UK UP WB MH MH MH DL GJ HR KA KL TN UP"
)
INDONESIAN_AREAS = (
    "A AA AB AD AE AG BA BB BD BE BG BH BK BL BM BN BP D DA DB DD DE DH DK DN DR DT E EA EB F G H "
    "K KB KH KT L M N P R S T W Z" + " B" * 40
)


@dataclass(frozen=True)
class Format:
    """One kind of plate. Heights and positions are fractions of the plate.

    Patterns are separated by "|". In one, "#" is a digit, "9" a digit but 0, "@" a letter, "*"
    either, "%" one of `prefixes`, "^" stacked letters and "/" starts the second row. "?" makes
    the mark before it optional, and "=" is one of `separators`, the same throughout the plate.
    """

    share: float
    patterns: str
    aspect: Span
    typefaces: str
    text_height: Span
    text_middle: Span = (0.47, 0.53)
    separators: str = " "
    prefixes: str = ""
    light_on_dark: float = 0.05
    band: float = 0
    heading: float = 0
    footer: float = 0
    graphics: float = 0
    dated: bool = False


NORTH_AMERICA = Format(
    13,
    "@@@=####|@@@####|#@@@###|###=@@@|@@@=###|@@=#####|@@#=@###|#@@=@##|###=####|@##=@@@|@@@@=###"
    "|***=***|***=****|****?*?*?*?|@@@@@?@?@?|######|#@@=###|##=@###|#@=#####|^####?#|^##@@|####^"
    "|@^####|^***?**|@@#=@#@|#@@@###|#@@####|#####@#|@##=####|#######|#@#####|@##=@@@",
    (1.9, 2.1), "stroke " * 9 + "din din din fancy", (0.42, 0.56), (0.5, 0.58), "   -~~+",
    light_on_dark=0.12, heading=0.95, footer=0.8, graphics=0.6,
)  # fmt: skip
EUROPE = Format(
    9,
    "@@?@?~@@? 9##?#?|@@-###-@@|#### @@@|@@ ###@@|##-@@@-#|@@-##-@@|#-@@@-###|@@=#####|@@@=###"
    "|@@? ##?# @@@|#@#=####|@@=####=@@|@###@@ ##|##-@@?-####?#|@@@=#@##|@@~###?###|## @@@? ###",
    (4, 5), "fe din din stroke stroke", (0.62, 0.76), separators="  -~", band=0.8,
)  # fmt: skip
BRITAIN = Format(
    3, "@@## @@@|@@## @@@|@##?# @@@|@@@ ##?#?@?", (4, 4.8), "stroke stroke sans", (0.62, 0.75),
    band=0.3,
)  # fmt: skip
BRAZIL = Format(
    6, "@@@=####", (2.9, 3.2), "stroke stroke din", (0.46, 0.56), (0.56, 0.64), "-++ ",
    light_on_dark=0.35, heading=1,
)  # fmt: skip
MERCOSUR = Format(
    3, "@@@#@##|@@@#@##|@@ ### @@|@@@ ####|@@@@ ###", (2.9, 3.2), "fe", (0.5, 0.58), (0.58, 0.64),
    heading=1,
)  # fmt: skip
INDIA = Format(
    19,
    "%=##=@@=####|%=##=@@=####|%=##=@=####|%##@@####|%##@@####|%##@####|%##=@@?=####|%##@@?=####"
    "|%=##@@?=####|%##@@?####|%=0#=@@?=####|%0#@@?####|DL=9?#@=@@?=####|%=##=####|%=##=@@?=##?#|2#=BH=####=@@?",
    (3.6, 5), "stroke stroke din din sans sans sans sans fancy", (0.4, 0.72),
    separators="      .-", prefixes=INDIAN_STATES, band=0.35,
)  # fmt: skip
INDONESIA = Format(
    31,
    "%_9###_@@@|%_1###_@@@|%_1###_@@|%_9###_@@|% 9### @@@?|%_1### @@@|%_9#?#?_@@?@?"
    "|%_9###_@@?",
    (2.6, 3.4), "stroke stroke stroke stroke din din din sans", (0.34, 0.54), (0.33, 0.43),
    prefixes=INDONESIAN_AREAS, light_on_dark=0.62, dated=True,
)  # fmt: skip
VIETNAM = Format(
    6, "9#@-###.##|9#@-###.##|9#@-###.##|9#@-####|9#@@?-###.##", (4, 4.8), "stroke stroke din fe",
    (0.62, 0.82),
)  # fmt: skip
ASIA_PACIFIC = Format(
    5, "@@@=###|@@@=####|#@@=#@@|@@=##=@@|#@@@=###|###=@@@|@###=@@@|S@@=####=@|@@@?=9##?#?|#@-####",
    (2.6, 4), "stroke stroke din sans fe", (0.45, 0.68), (0.42, 0.54), "  +-~",
    light_on_dark=0.4, heading=0.2, footer=0.6, graphics=0.15,
)  # fmt: skip
ANYWHERE = Format(
    4, "**?*?=**?*?*?|***?*?*?*?*?*?|**?=**?*?=**?*?", (2, 4.8), "stroke din sans fancy fe",
    (0.45, 0.72), separators=" -~+", light_on_dark=0.3, band=0.2, heading=0.2, footer=0.2,
)  # fmt: skip
VIETNAM_TWO_ROWS = Format(
    6, "9#-@9/###.##|9#-@9/###.##|9#-@9/####|9#-@@/###.##|9#@/###.##", (1.25, 1.7),
    "stroke stroke stroke din", (0.33, 0.42),
)  # fmt: skip
INDIA_TWO_ROWS = replace(
    INDIA, share=3.5, patterns="%=##/@@?=####|%=##=@@?/####|%##@/@####|%##/@@####",
    aspect=(1.5, 2.4), text_height=(0.28, 0.4), band=0.15,
)  # fmt: skip
OTHER_TWO_ROWS = Format(
    4, "@@@/####?|@@##/@@@|####/@@@|@@?@?/@@? ###?|@@-/###-@@|@@@/#@##|S@@/#### @|@##/#@@@"
    "|**?*?*?/***?*?*?",
    (1.2, 2.1), "stroke stroke din sans fe", (0.28, 0.4), light_on_dark=0.25, band=0.15,
)  # fmt: skip

FORMATS = (
    NORTH_AMERICA, EUROPE, BRITAIN, BRAZIL, MERCOSUR, INDIA, INDONESIA, VIETNAM, ASIA_PACIFIC,
    ANYWHERE, VIETNAM_TWO_ROWS, INDIA_TWO_ROWS, OTHER_TWO_ROWS,
)  # fmt: skip
SHARES = [kind.share for kind in FORMATS]

# Many authorities never issue I or O, so they are rarer than other letters.
CLASSES = {
    "#": DIGITS,
    "9": DIGITS[1:],
    "@": LETTERS * 2 + re.sub("[IO]", "", LETTERS),
    "*": ALPHABET,
}


def pick_format(rng: Random) -> Format:
    return rng.choices(FORMATS, SHARES)[0]


def compose(rng: Random, kind: Format) -> list[str]:
    """The rows of a random registration, as printed."""
    pattern = rng.choice(kind.patterns.split("|"))
    pattern = re.sub(r"(.)\?", lambda mark: mark[1] if chance(rng, 0.6) else "", pattern)
    text = "".join(rng.choice(CLASSES[mark]) if mark in CLASSES else mark for mark in pattern)
    if chance(rng, 0.06):
        text = re.sub(r"(\d)\d(\d)", r"\1\1\2", text)
    if kind.prefixes:
        text = text.replace("%", rng.choice(kind.prefixes.split()))
    text = text.replace("^", "".join(rng.choices(LETTERS, k=rng.choice([2, 2, 2, 3]))).lower())
    return text.replace("=", rng.choice(kind.separators)).split("/")


def plain(printed: str) -> str:
    """The full-size letters and digits alone: public data sets leave stacked ones out."""
    return "".join(character for character in printed if character in ALPHABET)
