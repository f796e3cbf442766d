"""The size and site groups of Sichtermann et al."""

import re

SIZE_GROUPS = ("up to 3 mm", "over 3 to 7 mm", "over 7 mm")
SITE_GROUPS = ("ICA", "MCA", "anterior", "posterior", "other", "not given")
# In order of precedence: "ICA-PCom" is a PCom aneurysm, and "anterior inferior cerebellar" a posterior one.
_SITE_WORDS = {
    "posterior": r"pcom\w*|pcoa|posterior|bas|ba|basilar|pca|p[1-4]|va|vertebr\w*|[pa]ica|sca|cerebellar",
    "ICA": r"ica|carotid|\w*ophthalmic|\w*clinoid|cavernous|choroidal|acha",
    "MCA": r"mca|m[1-4]|middle",
    "anterior": r"aca|acom\w*|acoa|a[1-4]|anterior|pericallosal",
}


def size_group(diameter_mm: float) -> str:
    return SIZE_GROUPS[int(diameter_mm > 3) + int(diameter_mm > 7)]


def site_group(site: str | None) -> str:
    """The group of a site as a user's table words it."""
    if not site:
        return "not given"
    words = re.findall(r"[a-z0-9]+", site.lower())
    groups = (group for group, known in _SITE_WORDS.items() if any(re.fullmatch(known, word) for word in words))
    return next(groups, "other")
