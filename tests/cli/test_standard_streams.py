"""Standard descriptors that are closed, or that nobody reads."""

import os
import signal

from support.program import TESTS, ProgramTest

SNAPSHOT = TESTS / "golden/process.tar.zst"


class StandardStreams(ProgramTest):
    def test_a_closed_pipe_ends_a_reading_command_quietly(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        commands = [["replay", f"--format={form}"] for form in ["perfetto", "json", "csv"]]
        for command in [*commands, ["report"], ["diff"]]:
            done = self.proctape(*command, SNAPSHOT, stdout=writer, status=-signal.SIGPIPE)
            self.assertEqual(done.stderr, b"")

    def test_a_warning_does_not_land_in_the_output_file(self) -> None:
        rows = b" hog-7 [000] 1.%06d: rss_stat: member=1 size=%dB\n"
        text = b"".join(rows % (n, n * 4096) for n in range(5000)) + b"no event\n"
        self.assertIn(b"warning", self.proctape("replay", "-", "-o", "a.csv", input=text).stderr)
        self.proctape(
            "replay", "-", "-o", "b.csv", input=text, preexec_fn=lambda: os.closerange(1, 3)
        )
        self.assertEqual(*((self.scratch / name).read_bytes() for name in ["a.csv", "b.csv"]))

    def test_using_a_closed_descriptor_is_an_error(self) -> None:
        done = self.proctape("report", SNAPSHOT, preexec_fn=lambda: os.close(1), status=3)
        self.assertIn(b"cannot write standard output", done.stderr)
        done = self.proctape("report", "-", preexec_fn=lambda: os.close(0), status=3)
        self.assertIn(b"cannot read standard input", done.stderr)
