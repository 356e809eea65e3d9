#!/usr/bin/env python3
"""Usage: embed.py HEADER HTML CSS JS...

Makes one page of its parts, and writes what comes before and after its data as C arrays.
The page's content security policy allows exactly this style and this script.
"""

import base64
import hashlib
import sys
from pathlib import Path


def policy_hash(source: str) -> str:
    digest = hashlib.sha256(source.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"


def c_array(name: str, text: str) -> str:
    lines = (",".join(map(str, line)) for line in text.encode().splitlines(keepends=True))
    return f"static const unsigned char {name}[] = {{\n" + ",\n".join(lines) + "\n};\n"


def main(header: str, *sources: str) -> None:
    page, style, *scripts = (Path(path).read_text(encoding="utf-8") for path in sources)
    for name, source in ("STYLE", style), ("SCRIPT", "\n".join(scripts)):
        page = page.replace(f"@{name}_HASH@", policy_hash(source)).replace(f"@{name}@", source)
    head, tail = page.split("@DATA@")
    Path(header).write_text(c_array("page_head", head) + c_array("page_tail", tail))


if __name__ == "__main__":
    main(*sys.argv[1:])
