"""Traces in the wrappings that trace-cmd, systrace and atrace give them."""

import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

PAGE = 4096
Pages = dict[int, bytes]


@dataclass
class TraceDat:
    """The content of a trace.dat. The instance with no name is the top one."""

    header_page: bytes
    formats: dict[str, list[bytes]]
    saved_cmdlines: bytes
    instances: dict[str, Pages]
    order: str = "<"

    @classmethod
    def of_tracefs(cls, root: Path) -> "TraceDat":
        groups = [path for path in sorted(root.glob("events/*")) if path.is_dir()]
        pages = {
            int(path.parent.name[3:]): path.read_bytes()
            for path in sorted(root.glob("per_cpu/*/trace_pipe_raw"))
        }
        return cls(
            (root / "events/header_page").read_bytes(),
            {x.name: [f.read_bytes() for f in sorted(x.glob("*/format"))] for x in groups},
            (root / "saved_cmdlines").read_bytes(),
            {"": pages},
        )

    def pack(self, layout: str, *numbers: int) -> bytes:
        return struct.pack(self.order + layout, *numbers)

    def sized(self, layout: str, content: bytes) -> bytes:
        return self.pack(layout, len(content)) + content

    def head(self, version: int) -> bytes:
        return b"\x17\x08Dtracing%d\0" % version + self.pack("BBI", self.order == ">", 8, PAGE)

    def parts(self) -> list[bytes]:
        def listed(formats: list[bytes]) -> bytes:
            return self.pack("I", len(formats)) + b"".join(self.sized("Q", x) for x in formats)

        groups = [n.encode() + b"\0" + listed(x) for n, x in self.formats.items() if n != "ftrace"]
        return [
            b"header_page\0%bheader_event\0%b"
            % (self.sized("Q", self.header_page), self.sized("Q", b"#\n")),
            listed(self.formats.get("ftrace", [])),
            self.pack("I", len(groups)) + b"".join(groups),
            self.sized("I", b"ffffffff81000000 t tracing_mark_write\n"),
            self.sized("I", b""),
            self.sized("Q", self.saved_cmdlines),
        ]

    def option(self, number: int, content: bytes) -> bytes:
        return self.pack("H", number) + self.sized("I", content)

    def version_6(self) -> bytes:
        cpus = 1 + max(cpu for pages in self.instances.values() for cpu in pages)
        names = [name for name in self.instances if name]

        def start(offsets: dict[str, int]) -> bytes:
            options = [
                self.option(3, self.pack("Q", offsets[x]) + x.encode() + b"\0") for x in names
            ]
            tables = self.head(6) + b"".join(self.parts()) + self.pack("I", cpus)
            return tables + b"options  \0" + b"".join(options) + b"\0\0"

        offsets = dict.fromkeys(names, 0)
        at, body = len(start(offsets)), b""
        for name in ["", *names]:
            offsets[name] = at + len(body)
            body += b"flyrecord\0"
            padding = -(at + len(body) + 16 * cpus) % PAGE
            first, data = at + len(body) + 16 * cpus + padding, b""
            for cpu in range(cpus):
                pages = self.instances[name].get(cpu, b"")
                body += self.pack("QQ", first + len(data), len(pages))
                data += pages
            body += bytes(padding) + data
        return start(offsets) + body

    def version_7_zlib(self, loops: bool = False) -> bytes:
        """Debian's trace-cmd writes the other kinds."""

        def chunk(plain: bytes) -> bytes:
            packed = zlib.compress(plain)
            return self.pack("II", len(packed), len(plain)) + packed

        def section(number: int, content: bytes, flags: int = 1) -> bytes:
            return self.pack("HHI", number, flags, 0) + self.sized("Q", content)

        head = self.head(7) + b"zlib\0001.2\0"
        file, options = head + bytes(8), b""
        for number, part in enumerate(self.parts(), 16):
            options += self.option(number, self.pack("Q", len(file)))
            file += section(number, chunk(part))
        for name, cpus in self.instances.items():
            listed = self.pack("Q", len(file)) + name.encode() + b"\0local\0"
            listed += self.pack("II", PAGE, len(cpus))
            file += section(3, b"")
            for cpu, pages in cpus.items():
                chunks = [chunk(pages[at : at + 3 * PAGE]) for at in range(0, len(pages), 3 * PAGE)]
                listed += self.pack("IQQ", cpu, len(file), sum(map(len, chunks)))
                file += self.pack("I", len(chunks)) + b"".join(chunks)
            options += self.option(3, listed)
        options += self.option(0, self.pack("Q", len(file) if loops else 0))
        whole = file + section(0, options, flags=0)
        return head + self.pack("Q", len(file)) + whole[len(head) + 8 :]


def systrace_page(*parts: bytes, viewer_bytes: int = 100) -> bytes:
    viewer = b"<script>var a='%b';</script>\n" % (b"x" * viewer_bytes)
    opening = b'  <script class="trace-data" type="application/text">\n'
    body = b"".join(opening + part + b"  </script>\n" for part in parts)
    title = b"<!DOCTYPE html>\n<html>\n<title>Android System Trace</title>\n"
    return title + viewer + b"<!-- BEGIN TRACE -->\n" + body + b"<!-- END TRACE -->\n</html>\n"


def old_systrace_page(trace: bytes) -> bytes:
    title = b"<!DOCTYPE HTML>\n<html>\n<title>Android System Trace</title>\n"
    made_up = b'  dummy-0000  [000] 0.0: 0: trace_event_clock_sync: parent_ts=0.0\\n";\n'
    string = b'  var linuxPerfData = "\\\n' + trace.replace(b"\n", b"\\n\\\n") + made_up
    return title + b"  <script>\n" + string + b"  </script>\n</html>\n"
