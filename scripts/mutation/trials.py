"""Tries flips on the test cases that could notice them, the likeliest for their cost first."""
import os
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

from mutation.cases import Case, run
from mutation.flips import DIFFERS, MARK_BYTES, REACHED, Flip, Source
from mutation.survey import Reach

# A flip can make a loop endless. A case has hung once it takes this many times its usual CPU time.
HANG_FACTOR = 5
LEAST_HANG_S = 2
NEARBY_LINES = 25


def build_programs(build: Path, *programs: str) -> None:
    targets = [os.path.relpath(program, build) for program in programs]
    subprocess.run(["ninja", "--quiet", "-C", build, *targets], check=True)


class Trials:
    def __init__(self, build: Path, cases: list[Case], reach: dict[str, Reach]) -> None:
        self.build = build
        self.cases = cases
        self.reach = reach
        self.catches: dict[tuple[Path, str], list[int]] = defaultdict(list)

    def likelihood(self, case: Case, flip: Flip, source: Source) -> float:
        """A guess, which only decides the order; 0 if the flip cannot matter to the case."""
        marks = self.reach[case.name].marks
        mark = marks.get(flip.id % MARK_BYTES, 0)
        if flip.is_switched and mark <= REACHED:
            return 0
        share = sum(x.id % MARK_BYTES in marks for x in source.flips) / len(source.flips)
        lines = self.catches[flip.path, case.name]
        record = 1 + len(lines) + 5 * sum(abs(x - flip.line) < NEARBY_LINES for x in lines)
        is_corpus = case.name.startswith("corpus_")
        return share**3 * record * (5 if mark & DIFFERS else 1) * (1 if is_corpus else 2)

    def candidates(self, flip: Flip, source: Source) -> list[Case]:
        worth = {
            case.name: self.likelihood(case, flip, source) / (self.reach[case.name].cpu_s + 0.01)
            for case in self.cases
        }
        cases = sorted((x for x in self.cases if worth[x.name]), key=lambda x: -worth[x.name])
        # The cases of one suite are alike, so each makes the next less likely.
        before: Counter[str] = Counter()
        for case in cases:
            suite = case.name.rpartition(".")[0]
            before[suite] += 1
            worth[case.name] /= before[suite]
        return sorted(cases, key=lambda x: -worth[x.name])

    def most_cpu_s(self, case: Case) -> int:
        return LEAST_HANG_S + int(HANG_FACTOR * self.reach[case.name].cpu_s)

    def first_to_fail_twice(self, flip: Flip, cases: list[Case], budget_s: float) -> Case | None:
        environment = {"FLIP_ID": str(flip.id)}
        for case in cases:
            if budget_s <= 0:
                break
            if not flip.is_switched:
                build_programs(self.build, case.program)
            outcome = run(case, environment, self.most_cpu_s(case))
            if outcome.failed and run(case, environment, self.most_cpu_s(case)).failed:
                return case
            budget_s -= outcome.cpu_s
        return None

    def catcher(self, flip: Flip, source: Source, budget_s: float) -> Case | None:
        """A case that fails twice with the flip, and then passes without it."""
        cases = self.candidates(flip, source)
        if flip.is_switched:
            case = self.first_to_fail_twice(flip, cases, budget_s)
        else:
            try:
                flip.path.write_text(flip.applied_to(source.text))
                case = self.first_to_fail_twice(flip, cases, budget_s)
            finally:
                flip.path.write_text(source.rewritten)
                build_programs(self.build, *{x.program for x in cases})
        if not case or not run(case, {}, self.most_cpu_s(case)).passed:
            return None
        self.catches[flip.path, case.name].append(flip.line)
        return case
