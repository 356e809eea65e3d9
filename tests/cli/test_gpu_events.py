"""Android's events of GPU memory and dma-buf heaps, from a trace to the report."""

import json

from support.program import ProgramTest


class GpuEventsTest(ProgramTest):
    def test_they_alone_give_leaks(self) -> None:
        lines = ["# tracer: nop"]
        for i in range(1, 41):
            start = f"  game-77 (   77) [000] ..... {100 + i}.000000:"
            lines += [
                f"{start} gpu_mem_total: gpu_id=0 pid=77 size={i << 21}",
                f"{start} gpu_mem_total: gpu_id=0 pid=0 size={(i + 40) << 21}",
                f"{start} dma_heap_stat: inode={i} len=4194304B total_allocated={i << 22}B",
            ]
        trace = "".join(f"{line}\n" for line in lines).encode()
        report = json.loads(self.proctape("report", "-", "--json", input=trace).stdout)
        self.assertEqual([finding["kind"] for finding in report["findings"]], ["leak", "leak"])
        subjects = (report["processes"][0], "gpu", 2048), (report["machine"], "dmabuf", 4096)
        for subject, kind, kb_per_s in subjects:
            (leak,) = subject["leaks"]
            self.assertEqual(leak["kind"], kind)
            self.assertAlmostEqual(leak["kb_per_s"], kb_per_s, delta=kb_per_s / 50)
