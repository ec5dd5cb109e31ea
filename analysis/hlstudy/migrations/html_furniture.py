"""What a web page has besides its content: menus, banners, footers and the like."""

import re

from selectolax.lexbor import LexborNode

_BY_MARKUP = (
    "nav, footer, dialog, [role=navigation], [role=banner], [role=contentinfo], [role=search], [role=dialog], "
    "[role=alertdialog], [role=menu], [role=menubar], [role=complementary], [aria-hidden=true]"
)
_NAMED = re.compile(
    r"(?:(?:site|page|main|top|global|primary|left|right|social)[-_]?)?"
    r"(?:nav|navbar|navigation|navbox|menu|footer|sidebar|breadcrumbs?|cookies?|consent|gdpr|toc|share|ads?|advert"
    r"|advertisement|newsletter|pagination|skip|related|comments|masthead|headerlink|mw-editsection|sr-only)"
    r"(?:[-_]?(?:banner|bar|notice|consent|links?|buttons|menu|signup|container|wrapper|popup|posts|articles))?",
    re.IGNORECASE,
)


def content(body: LexborNode) -> tuple[LexborNode, set[int]]:
    """The element that holds the page's content, and the ``mem_id`` of each element in it that is furniture."""
    mains, articles = body.css("main:not([hidden]), [role=main]"), body.css("article")
    root = body
    if mains and _prose(mains[0]):
        root = mains[0]
    elif len(articles) == 1 and 2 * _prose(articles[0]) > _prose(body):
        root = articles[0]
    # A name is only a hint: a wrapper called "sidebar", or a form, may hold the whole article.
    suspects = root.css("aside, form") + [node for node in root.css("[class], [id]") if _is_named_so(node)]
    if root is body:
        suspects += [node for node in body.css("header") if node.css_first("nav, ul")]
    most = _prose(root) / 2
    furniture = root.css(_BY_MARKUP) + [node for node in suspects if _prose(node) <= most]
    furniture += [node for node in root.css("sup") if node.css_first('a[href^="#"]')]  # the marks of footnotes
    return root, {node.mem_id for node in furniture} - {root.mem_id}


def _is_named_so(node: LexborNode) -> bool:
    names = (node.attributes.get("class") or "").split()
    # A section's id is often made from its heading, and "Cookies" may be its subject.
    if node.tag in ("div", "ul", "table"):
        names.append(node.attributes.get("id") or "")
    return any(map(_NAMED.fullmatch, names))


def _prose(node: LexborNode) -> int:
    """How many characters it has outside links and scripts, spaces aside."""

    def length(part: LexborNode) -> int:
        return len("".join(part.text().split()))

    return max(length(node) - sum(map(length, node.css("a, script, style"))), 0)
