"""Spreads seeds over workers, and gathers what they found.

`--json` prints these keys:

    runs, interrupted  How many seeds finished, and whether the sweep was cut short.
    failed             The `seed`, `invariant` and `message` of each failure, and its files
                       `scenario` and `html`, each null if it was not written.
    faults             How often each kind occurred. Wire faults count frames, `bounce` switch
                       flips, `clock_error` tiles over 5% off, and `twin` and the wraps runs. The
                       rest count actions or episodes, and an episode's actions count too.
    moves              Those that reached every tile, openings and twin games included.
    deep_runs          Seeds whose first fault met a game with moves on a quarter of its cells.
    finished_runs      Seeds in which a game reached its end.
    lost_games, lost_moves, repairs
                       By reason, each loss that was excused and each restart of a game.
    engine, sample, warnings
                       As for `run`.
    trace_hash         A digest of all the runs.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from hashlib import blake2b
from pathlib import Path
from typing import Any

from hexsim import InputError
from hextools.scenario import save_scenario
from hextools.stage.engine_use import EngineUse
from hextools.sweep.seed_run import FAULT_KINDS, SeedRun, Subject
from hextools.system.outfile import Attempt, write_file
from hextools.system.outfile.paths import require_outputs, require_unread
from hextools.system.parallel import Ending, run_jobs
from hextools.system.printing import printable


@dataclass
class SweepResult:
    """The totals of the seeds that finished. Nothing else is kept of one that passed.

    Attributes:
        failed: By seed, the invariant that it broke and how.
        files: By seed, the scenario of each failure that could be saved.
        replays: By seed, the HTML file beside each scenario that was shrunk.
        engine_use: That of the first seed which ran only a sample, or else of the last.
    """

    ending: Ending = field(default_factory=Ending)
    failed: dict[int, tuple[str, str]] = field(default_factory=dict)
    files: dict[int, Path] = field(default_factory=dict)
    replays: dict[int, Path] = field(default_factory=dict)
    engine_use: EngineUse | None = None
    _totals: Counter[str] = field(default_factory=Counter)
    _faults: Counter[str] = field(default_factory=Counter)
    _repairs: Counter[str] = field(default_factory=Counter)
    _losses: Counter[str] = field(default_factory=Counter)
    _lost_moves: Counter[str] = field(default_factory=Counter)
    _digest: blake2b = field(default_factory=partial(blake2b, digest_size=16))

    def count(self, seed_run: SeedRun) -> None:
        self._totals.update(
            runs=1,
            moves=seed_run.moves,
            deep=int(seed_run.is_deep),
            finished=int(seed_run.is_finished),
        )
        if not (self.engine_use and self.engine_use.sample):
            self.engine_use = seed_run.engine_use
        self._faults.update(seed_run.faults)
        self._repairs.update(seed_run.repairs)
        self._losses.update(seed_run.losses)
        self._lost_moves.update(seed_run.lost_moves)
        self._digest.update(seed_run.trace_hash.encode())

    def to_json(self) -> dict[str, Any]:
        return {
            **(self.engine_use.to_json() if self.engine_use else {"engine": None, "sample": None}),
            "runs": self._totals["runs"],
            "faults": {kind: self._faults[kind] for kind in FAULT_KINDS},
            "failed": [
                {
                    "seed": seed,
                    "invariant": invariant,
                    "message": message,
                    "scenario": str(self.files[seed]) if seed in self.files else None,
                    "html": str(self.replays[seed]) if seed in self.replays else None,
                }
                for seed, (invariant, message) in self.failed.items()
            ],
            "moves": self._totals["moves"],
            "repairs": dict(self._repairs.most_common()),
            "lost_games": dict(self._losses.most_common()),
            "lost_moves": dict(self._lost_moves.most_common()),
            "deep_runs": self._totals["deep"],
            "finished_runs": self._totals["finished"],
            "interrupted": self.ending.is_early,
            "trace_hash": self._digest.hexdigest(),
        }


def run_sweep(
    subject: Subject,
    seeds: range,
    stem: Path,
    *,
    shrink: int = 3,
    workers: int | None = None,
    scheduler: str | None = None,
    inputs: Iterable[Path] = (),
    attempt: Attempt = nullcontext,
) -> SweepResult:
    """Run each seed, and write each failure to `stem` followed by its seed.

    Args:
        shrink: How many failures of each invariant to shrink, and give a replay in HTML. The
            rest are saved as they ran.
        inputs: The files that the subject reads, which no failure's file may replace.
    """
    _require_folder(stem, seeds, inputs)
    result = SweepResult()
    seen: Counter[str] = Counter()
    chosen: list[SeedRun] = []

    def save(seed_run: SeedRun) -> None:
        assert seed_run.scenario
        description = printable(f"Breaks {seed_run.invariant}: {seed_run.message}")
        scenario = seed_run.scenario.changed(description=description)
        path = stem.with_name(f"{stem.name}-{seed_run.seed}.toml")
        # If the shrunk scenario cannot be saved, the whole one and its message stand.
        result.failed.setdefault(seed_run.seed, (seed_run.invariant, seed_run.message))
        with attempt():
            stem.parent.mkdir(parents=True, exist_ok=True)
            save_scenario(scenario, path, subject.folder)
            result.failed[seed_run.seed] = seed_run.invariant, seed_run.message
            result.files[seed_run.seed] = path

    def save_shrunk(shrunk: tuple[SeedRun, str]) -> None:
        seed_run, page = shrunk
        save(seed_run)
        if seed_run.seed in result.files:
            path = result.files[seed_run.seed].with_suffix(".html")
            with attempt():
                write_file(path, page)
                result.replays[seed_run.seed] = path

    def take(seed_run: SeedRun) -> None:
        result.count(seed_run)
        if seed_run.invariant:
            # At once, so that it outlasts whatever becomes of the sweep.
            save(seed_run)
            seen[seed_run.invariant] += 1
            if seen[seed_run.invariant] <= shrink:
                chosen.append(seed_run)

    result.ending = run_jobs(
        subject.run,
        seeds,
        take,
        count=len(seeds),
        label="seeds",
        describe="seed {}".format,
        workers=workers,
        scheduler=scheduler,
    )
    if chosen and not result.ending.is_early:
        result.ending = run_jobs(
            partial(_shrunk_and_shared, subject, stem.name),
            chosen,
            save_shrunk,
            count=len(chosen),
            label="shrinking",
            describe=lambda seed_run: f"the shrinking of seed {seed_run.seed}",
            workers=workers,
            scheduler=scheduler,
        )
    return result


def _shrunk_and_shared(subject: Subject, name: str, seed_run: SeedRun) -> tuple[SeedRun, str]:
    shrunk = subject.shrunk(seed_run)
    assert shrunk.scenario
    return shrunk, subject.shared(shrunk.scenario, f"{name}-{shrunk.seed}")


def _require_folder(stem: Path, seeds: range, inputs: Iterable[Path]) -> None:
    nearest = next(folder for folder in stem.resolve().parents if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{nearest} is no folder that can be written to")
    earlier = []
    for path in (*stem.parent.glob("*.toml"), *stem.parent.glob("*.html")):
        seed = re.fullmatch(rf"{re.escape(stem.name)}-(-?\d+)", path.stem)
        if seed and int(seed[1]) in seeds:
            require_outputs({"--out": path}, scenario="--out")
            earlier.append(path)
    require_unread(earlier, inputs)
