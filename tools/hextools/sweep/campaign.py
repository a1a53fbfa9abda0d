"""Spreads seeds over workers, and gathers what they found."""

import os
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from hashlib import blake2b
from pathlib import Path
from typing import Any

from hexsim import InputError
from hextools.parallel import Ending, run_jobs
from hextools.scenario import save_scenario
from hextools.sweep.trial import FAULT_KINDS, Subject, Trial


@dataclass(frozen=True, slots=True)
class FailedSeed:
    seed: int
    invariant: str
    message: str


@dataclass
class Findings:
    """The totals of the trials that finished. Nothing else is kept of one that passed.

    Attributes:
        stem: A failure's scenario file is this, followed by its seed.
    """

    stem: Path
    ending: Ending = field(default_factory=Ending)
    _failed: dict[int, FailedSeed] = field(default_factory=dict)
    _totals: Counter[str] = field(default_factory=Counter)
    _faults: Counter[str] = field(default_factory=Counter)
    _repairs: Counter[str] = field(default_factory=Counter)
    _losses: Counter[str] = field(default_factory=Counter)
    _digest: blake2b = field(default_factory=partial(blake2b, digest_size=16))

    @property
    def failed(self) -> list[FailedSeed]:
        return list(self._failed.values())

    @property
    def files(self) -> dict[int, Path]:
        return {seed: self.file_of(seed) for seed in self._failed}

    def file_of(self, seed: int) -> Path:
        return self.stem.with_name(f"{self.stem.name}-{seed}.toml")

    def count(self, trial: Trial) -> None:
        self._totals.update(
            runs=1, moves=trial.moves, deep=int(trial.is_deep), finished=int(trial.is_finished)
        )
        self._faults.update(trial.faults)
        self._repairs.update(trial.repairs)
        self._losses.update(trial.losses)
        self._digest.update(trial.trace_hash.encode())

    def note_failure(self, trial: Trial) -> None:
        self._failed[trial.seed] = FailedSeed(trial.seed, trial.invariant, trial.message)

    def to_json(self) -> dict[str, Any]:
        return {
            "runs": self._totals["runs"],
            "faults": {kind: self._faults[kind] for kind in FAULT_KINDS},
            "failed": [
                {
                    "seed": failure.seed,
                    "invariant": failure.invariant,
                    "message": failure.message,
                    "scenario": str(self.file_of(failure.seed)),
                }
                for failure in self.failed
            ],
            "moves": self._totals["moves"],
            "repairs": dict(self._repairs.most_common()),
            "lost_games": dict(self._losses.most_common()),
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
) -> Findings:
    """Run each seed, and write each failure to `stem` followed by its seed.

    Args:
        shrink: How many failures of each invariant to shrink. The rest are saved as they ran.
    """
    nearest = next(folder for folder in stem.resolve().parents if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{nearest} is no folder that can be written to")
    findings = Findings(stem)
    seen: Counter[str] = Counter()
    chosen: list[Trial] = []

    def save(trial: Trial) -> None:
        assert trial.scenario
        stem.parent.mkdir(parents=True, exist_ok=True)
        scenario = trial.scenario.changed(description=f"Breaks {trial.invariant}: {trial.message}")
        save_scenario(scenario, findings.file_of(trial.seed), subject.folder)
        findings.note_failure(trial)

    def take(trial: Trial) -> None:
        findings.count(trial)
        if trial.invariant:
            # At once, so that it outlasts whatever becomes of the sweep.
            save(trial)
            seen[trial.invariant] += 1
            if seen[trial.invariant] <= shrink:
                chosen.append(trial)

    findings.ending = run_jobs(
        subject.run,
        seeds,
        take,
        count=len(seeds),
        label="seeds",
        describe="seed {}".format,
        workers=workers,
        scheduler=scheduler,
    )
    if chosen and not findings.ending.is_early:
        findings.ending = run_jobs(
            subject.shrunk,
            chosen,
            save,
            count=len(chosen),
            label="shrinking",
            describe=lambda trial: f"the shrinking of seed {trial.seed}",
            workers=workers,
            scheduler=scheduler,
        )
    return findings
