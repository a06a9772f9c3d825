"""Verdicts for a batch of shots. A batch has few distinct outcomes, and each is judged once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..physics import Shots
from ..table import POCKETS
from .outcome import NO_BALL, Call, Evidence, Situation, build_evidence
from .referee import judge_shot
from .ruleset import Rules
from .verdict import Verdict


@dataclass(frozen=True, eq=False)
class Verdicts(Sequence[Verdict]):
    """A read-only sequence with one `Verdict` for each shot of a batch.

    `Game.judge_many` returns it. Use `map` to convert it to a NumPy array with the batch's shape.

    `len`, iteration and an integer index use the flattened batch, in row-major order, so
    ``verdicts[scores.argmax()]`` works for any shape. A tuple indexes a grid of shots, as in
    ``verdicts[row, column]``. A slice returns another `Verdicts`.

    Examples
    --------
    >>> table = pb.Table({0: (693, 300), 3: (693, 100), 8: (900, 500), 9: (200, 500)})
    >>> game = pb.Game(table=table, group="red")
    >>> verdicts = game.judge_many(pb.simulate_many(game.table, [0, 270], 20))
    >>> verdicts[1]
    <Verdict: Potted a red, so the turn goes on.>
    >>> verdicts.map(lambda verdict: verdict.potted)
    array([0, 1])
    """

    _distinct_verdicts: tuple[Verdict, ...]
    _verdict_indices: NDArray[np.intp]  # for each shot, an index into `_distinct_verdicts`

    def map(self, function: Callable[[Verdict], Any]) -> NDArray[Any]:
        """Return ``function(verdict)`` for every shot, as an array.

        Parameters
        ----------
        function : callable
            Takes a `Verdict`, and returns a number, a bool or another array element. It is called
            once for each distinct verdict, not once for each shot.

        Returns
        -------
        numpy.ndarray
            The results, with the batch's shape.
        """
        distinct_results = np.array([function(verdict) for verdict in self._distinct_verdicts])
        return np.asarray(distinct_results[self._verdict_indices])

    def __getitem__(self, index: Any) -> Any:
        """Return the verdict at a flat index or at ``[row, column]``, or `Verdicts` for a slice."""
        if isinstance(index, tuple):
            verdict_indices = self._verdict_indices[index]
        else:
            verdict_indices = self._verdict_indices.flat[index]
        if np.ndim(verdict_indices) == 0:
            return self._distinct_verdicts[verdict_indices]
        return Verdicts(self._distinct_verdicts, verdict_indices)

    def __iter__(self) -> Iterator[Verdict]:
        return map(self._distinct_verdicts.__getitem__, self._verdict_indices.ravel().tolist())

    def __len__(self) -> int:
        return self._verdict_indices.size

    def __repr__(self) -> str:
        foul_count = int(self.map(lambda verdict: verdict.foul is not None).sum())
        legal_count = len(self) - foul_count
        return f"<Verdicts on {len(self):,} shots: {legal_count:,} legal, {foul_count:,} fouls>"


def judge_shots(rules: Rules, before: Situation, shots: Shots, call: Call | None) -> Verdicts:
    """Return the verdicts on `shots`, which all start from `before` and have the same `call`."""
    results = shots.results.reshape(-1)
    columns = np.broadcast_arrays(*_build_batch_evidence(results, call))
    distinct_keys, verdict_indices = np.unique(_pack_columns(columns), return_inverse=True)

    # Shots with equal keys have equal evidence, so judge one representative shot for each key.
    representative_indices = np.empty(len(distinct_keys), np.intp)
    representative_indices[verdict_indices] = np.arange(len(results))
    rows = zip(*(column[representative_indices].tolist() for column in columns), strict=True)
    distinct_verdicts = tuple(judge_shot(rules, before, Evidence(*row)) for row in rows)
    return Verdicts(distinct_verdicts, verdict_indices.reshape(shots.results.shape))


def _build_batch_evidence(results: NDArray[Any], call: Call | None) -> Evidence:
    """Return an `Evidence` whose fields broadcast to one element for each row of `results`."""
    called_ball = NO_BALL
    is_call_made: bool | NDArray[np.bool] = False
    if call:
        called_ball, called_pocket = call
        is_call_made = results["pockets"][:, called_ball] == POCKETS.index(called_pocket)
    # A field of a structured array is strided. A contiguous copy is faster to compute with.
    return build_evidence(
        first_touched_mask=results["first_touched"].copy(),
        pocketed_mask=results["pocketed"].copy(),
        cushioned_mask=results["cushioned"].copy(),
        pocket_order=list(results["pocket_order"].T),
        called_ball=called_ball,
        is_call_made=is_call_made,
    )


def _pack_columns(columns: Sequence[NDArray[Any]]) -> NDArray[np.int64]:
    """Return one mixed-radix integer key for each row of the non-negative `columns`."""
    keys = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        keys *= int(column.max(initial=0)) + 1
        keys += column
    return keys
