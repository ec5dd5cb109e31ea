"""Word's equations on one line (ECMA-376, part 1, section 22.1)."""

from xml.etree.ElementTree import Element

from hlstudy.documents.docx_package import child, value
from hlstudy.documents.notation import fraction, root, with_scripts


def equation(node: Element, before: str = "") -> str:
    def part(name: str) -> str:
        found = child(node, f"m:{name}")
        return "" if found is None else equation(found)

    def parts(name: str) -> list[str]:
        return [equation(found) for found in node if found.tag == f"m:{name}"]

    def setting(name: str, default: str = "") -> str:
        return value(node, f"{node.tag}Pr", f"m:{name}", default=default)

    match node.tag:
        case "m:t" | "t":
            return node.text or ""
        case "m:r" if setting("sty") == "p" and (name := part("t")).isalpha() and len(name) > 1:
            return f"{name} "  # a function, such as sin
        case "m:oMath":
            return _in_turn(node, before).strip()
        case "del" | "moveFrom":
            return ""
        case "m:phant" if setting("show") in ("0", "off", "false"):
            return ""
        case "m:f" if setting("type") == "noBar":
            return f"{part('num')}; {part('den')}"
        case "m:f":
            return fraction(part("num"), part("den"), before)
        case "m:sSup" | "m:sSub" | "m:sSubSup":
            return with_scripts(part("e"), part("sub"), part("sup"))
        case "m:sPre":
            return with_scripts("", part("sub"), part("sup")) + part("e")
        case "m:limLow":
            return with_scripts(part("e"), part("lim"), "")
        case "m:limUpp":
            return with_scripts(part("e"), "", part("lim"))
        case "m:rad":
            return root(part("e"), part("deg"))
        case "m:nary":
            return f"{with_scripts(setting('chr', '∫'), part('sub'), part('sup'))} {part('e')}"
        case "m:d":
            return setting("begChr", "(") + setting("sepChr", "|").join(parts("e")) + setting("endChr", ")")
        case "m:func":
            return f"{part('fName')} {part('e')}"
        case "m:acc":
            return part("e") + setting("chr", "\u0302")
        case "m:bar":
            return part("e") + ("\u0305" if setting("pos") == "top" else "\u0332")
        case "m:m":
            return "; ".join(parts("mr"))
        case "m:mr":
            return " ".join(parts("e"))
        case "m:eqArr":
            return "; ".join(parts("e")).replace("&", "")
        case "m:oMathPara":
            return f" {'; '.join(parts('oMath'))} "
    return _in_turn(node, before)


def _in_turn(node: Element, before: str) -> str:
    texts = [""]
    for inner in node:
        texts.append(equation(inner, texts[-1] or before))
    return "".join(texts)
