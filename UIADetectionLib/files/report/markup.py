"""HTML built so that text stays text: everything is escaped unless it was made here."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from io import BytesIO

from PIL import Image

STYLE = """
body { font: 14px/1.4 system-ui, sans-serif; color: #1b1b1b; background: #fff; max-width: 62em; margin: 1.5em auto;
  padding: 0 1em; overflow-wrap: break-word; print-color-adjust: exact; -webkit-print-color-adjust: exact }
h1 { font-size: 1.6em; margin: 0 0 .4em }
h2 { font-size: 1.2em; margin: 1.3em 0 .4em; border-bottom: 1px solid #bbb; break-after: avoid }
h3 { font-size: 1.05em; margin: 1.2em 0 .3em }
p, ul { margin: .4em 0 }
img { display: block; max-width: 100%; margin: .4em 0 }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: .2em .7em .2em 0; border-bottom: 1px solid #e2e2e2 }
section, tr, img { break-inside: avoid }
.banner { padding: .5em .8em; border: 2px solid #b45309; background: #fff6e5; font-weight: 600 }
.signed { border-color: #15803d; background: #edfaf0 }
.lines { white-space: pre-wrap; overflow-wrap: anywhere }
.note { border-left: 3px solid #bbb; padding-left: .7em }
.pairs { columns: 15em; column-gap: 2em; margin: .4em 0 }
.pairs div { display: flex; justify-content: space-between; gap: 1em; border-bottom: 1px solid #e2e2e2;
  break-inside: avoid }
.pairs dd { margin: 0; text-align: right; min-width: 0 }
.small { font-size: .85em; color: #444 }
.swatch { display: inline-block; width: .7em; height: .7em; margin-right: .4em; border-radius: 50%;
  border: 1px solid #555 }
@page { margin: 14mm }
@media print { body { font-size: 9.5pt; margin: 0; padding: 0; max-width: none } }
"""


class Html(str):
    """Markup that is safe as it stands."""


def element(name: str, /, *children: object, **attributes: str) -> Html:
    """Write `class_` for the attribute `class`."""
    opening = "".join([name, *(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items())])
    if name in ("img", "meta"):
        return Html(f"<{opening}>")
    content = "".join(child if isinstance(child, Html) else escape(str(child)) for child in children)
    return Html(f"<{opening}>{content}</{name}>")


def table(heads: Sequence[str], rows: Iterable[Sequence[object]], class_: str = "") -> Html:
    head = element("thead", element("tr", *(element("th", each) for each in heads)))
    body = element("tbody", *(element("tr", *(element("td", cell) for cell in row)) for row in rows))
    return element("table", head, body, class_=class_)


def pairs(items: Iterable[tuple[str, object]], class_: str = "") -> Html:
    """Names and values, flowing into columns."""
    rows = (element("div", element("dt", name), element("dd", value)) for name, value in items)
    return element("dl", *rows, class_=f"pairs {class_}")


def picture(image: Image.Image, description: str) -> Html:
    content = BytesIO()
    image.save(content, "JPEG", quality=90, subsampling=0)
    return element("img", src=f"data:image/jpeg;base64,{b64encode(content.getvalue()).decode()}", alt=description)


def document(title: str, *body: Html) -> str:
    """A page that needs no other file and may load none."""
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    head = element(
        "head",
        element("meta", charset="utf-8"),
        element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        element("meta", **{"http-equiv": "Content-Security-Policy", "content": policy}),
        element("title", title),
        element("style", Html(STYLE)),
    )
    return "<!DOCTYPE html>\n" + element("html", head, element("body", *body), lang="en") + "\n"
