"""What a web page has besides its content: menus, banners, footers and the like."""

import re

from selectolax.lexbor import LexborNode

_BY_MARKUP = (
    "dialog, [role=navigation], [role=banner], [role=contentinfo], [role=search], [role=dialog], "
    "[role=alertdialog], [role=menu], [role=menubar]"
)
_PLACE = r"(?:(?:site|page|main|top|global|primary|left|right|social)[-_]?)?"
_THING = r"[-_]?(?:banner|bar|notice|consent|links?|buttons|menu|signup|container|wrapper|popup|posts|articles)"
_SURE = re.compile(
    rf"{_PLACE}(?:nav|navbar|navigation|navbox|breadcrumbs?|toc|ads?|advert|advertisement|pagination|skip|masthead"
    rf"|headerlink|mw-editsection|sr-only)(?:{_THING})?|(?:cookies?|consent|gdpr|newsletter|share){_THING}"
    r"|(?:site|page|global)[-_]?footer",
    re.IGNORECASE,
)
_UNSURE = re.compile(rf"{_PLACE}(?:menu|footer|sidebar|share|related|comments)(?:{_THING})?", re.IGNORECASE)
_NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,4}|[a-z*†‡]|note \d+)[\])]?")


def content(body: LexborNode) -> tuple[LexborNode, set[int]]:
    """The element that holds the page's content, and the ``mem_id`` of each element that is furniture."""
    mains, articles = body.css("main:not([hidden]), [role=main]"), body.css("article")
    root = body
    if mains and _prose(mains[0]):
        root = mains[0]
    elif len(articles) == 1 and 2 * _prose(articles[0]) > _prose(body):
        root = articles[0]
    named = body.css("[class], [id]")
    # A footer inside an article or a quotation belongs to it, and may hold a correction or a source.
    owned = {node.mem_id for node in body.css(":is(article, main, section, blockquote, figure) footer")}
    suspects = [node for node in body.css("footer") if node.mem_id not in owned]
    suspects += body.css("nav") + [node for node in named if _is_named(node, _SURE)]
    # These may as well hold a box of facts, a letter or a restaurant's menu. They go only if they are mostly links.
    unsure = body.css("aside, form, [role=complementary]") + [node for node in named if _is_named(node, _UNSURE)]
    suspects += [node for node in unsure if 2 * _prose(node) < len("".join(node.text().split()))]
    most = _prose(root) / 2  # whatever it is called, a wrapper may hold the whole article
    furniture = body.css(_BY_MARKUP) + [node for node in suspects if _prose(node) <= most]
    found = {node.mem_id for node in furniture}
    around: LexborNode | None = root
    while around is not None:
        found.discard(around.mem_id)
        around = around.parent
    return root, found


def is_note_mark(node: LexborNode) -> bool:
    """A raised number that links to a note on the same page."""
    if node.tag not in ("sup", "a") or not (node.css_first("sup") and node.css_first('a[href^="#"]')):
        return False
    return bool(_NOTE_MARK.fullmatch(node.text().strip()))


def _is_named(node: LexborNode, pattern: re.Pattern[str]) -> bool:
    names = (node.attributes.get("class") or "").split()
    # A section's id is often made from its heading, and "Navigation" may be its subject.
    if node.tag in ("div", "ul", "table") and "section" not in names:
        names.append(node.attributes.get("id") or "")
    return any(map(pattern.fullmatch, names))


def _prose(node: LexborNode) -> int:
    """How many characters it has outside links and scripts, spaces aside."""

    def length(part: LexborNode) -> int:
        return len("".join(part.text().split()))

    return max(length(node) - sum(map(length, node.css("a, script, style"))), 0)
