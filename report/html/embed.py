#!/usr/bin/env python3
"""Usage: embed.py HEADER LIBRARY LICENCE HTML CSS JS...

Makes one page of its parts, and writes what comes before and after its data as a compressed array.
The page's content security policy allows exactly this style and these scripts.
"""

import base64
import hashlib
import html
import re
import sys
import textwrap
import zlib
from pathlib import Path


def policy_hash(source: str) -> str:
    digest = hashlib.sha256(source.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"


def c_template(head: bytes, tail: bytes) -> str:
    packed = textwrap.fill(", ".join(map(str, zlib.compress(head + tail, 9))))
    return (
        f"#define PAGE_HEAD_BYTES {len(head)}\n#define PAGE_TAIL_BYTES {len(tail)}\n"
        f"static const unsigned char page_template[] = {{\n{packed}\n}};\n"
    )


def join_modules(modules: list[str]) -> str:
    """Modules, each after those that it imports, as one script. They share its scope."""
    return '"use strict";\n' + re.sub(r"(?m)^(import .*;\n|export )", "", "\n".join(modules))


def main(header: str, *sources: str) -> None:
    library, licence, page, style, *modules = (Path(x).read_text(encoding="utf-8") for x in sources)
    # A browser's tools would ask for the source map.
    library = re.sub(r"(?m)^//# sourceMappingURL=.*", "", library)
    parts = {"STYLE": style, "LIBRARY": library, "SCRIPT": join_modules(modules)}
    if any(re.search(r"(?i)</(script|style)|<!--", source) for source in parts.values()):
        sys.exit("embed.py: a script or the style has text that would end its element")
    parts |= {f"{name}_HASH": policy_hash(source) for name, source in parts.items()}
    parts["LICENCE"] = html.escape(licence)
    place = re.compile(r"@(\w+)@")
    head, tail = (place.sub(lambda x: parts[x[1]], half) for half in page.split("@DATA@"))
    Path(header).write_text(c_template(head.encode(), tail.encode()))


if __name__ == "__main__":
    main(*sys.argv[1:])
