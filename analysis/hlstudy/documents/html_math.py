"""MathML on one line."""

from selectolax.lexbor import LexborNode

from hlstudy.documents.notation import fraction, root, with_scripts


def formula(node: LexborNode, before: str = "") -> str:
    name, given = node.tag, node.attributes
    if name in ("annotation", "annotation-xml", "mphantom"):
        return ""
    parts: list[str] = []
    for child in node.iter():
        if child.is_element_node:
            parts.append(formula(child, parts[-1] if parts else before))
    if not parts:
        is_space = name == "mspace" or node.text() == "\u2061"  # which stands between a function and its argument
        return " " if is_space else node.text().strip("\n\t \u2062\u2063\u2064")
    first, second, third = [*parts, "", ""][:3]
    match name:
        case "msup" | "mover":
            return with_scripts(first, "", second)
        case "msub" | "munder" | "msubsup" | "munderover":
            return with_scripts(first, second, third)
        case "mfrac" if given.get("linethickness") in ("0", "0px", "0pt", "0em"):
            return f"{first}; {second}"
        case "mfrac":
            return fraction(first, second, before)
        case "msqrt":
            return root("".join(parts))
        case "mroot":
            return root(first, second)
        case "mfenced":
            return (given.get("open", "(") or "") + ", ".join(parts) + (given.get("close", ")") or "")
        case "mtable":
            return "; ".join(parts)
        case "mtr" | "mmultiscripts":
            return " ".join(parts)
    return "".join(parts)
