"""A drill: a table, a goal for one shot, and feedback on a failed attempt."""

import copy
import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .. import validation
from ..errors import InvalidInputError
from ..physics import PhysicsChoice, Shot, Shots, simulate, validate_physics
from ..physics.shot import validate_table
from ..table import BOTTOM, CUE, DIAMETER, LEFT, POCKETS, RIGHT, TOP, Point, Table, validate_ball
from .corrections import Adjustment, Correction, StrokeParameter, find_adjustment, find_corrections
from .drill_solver import find_solution
from .move import Move, validate_move

# A center and a radius, in px.
type Circle = tuple[Point, float]

# The largest value of `Drill.cushions`.
MAX_CUSHIONS = 9
# The range of the radius of `Drill.leave`, in px.
MIN_LEAVE_RADIUS = 1
MAX_LEAVE_RADIUS = 2000
# A correction with at most this score passes only by luck, so the solution is better advice.
MIN_CORRECTION_SCORE = 0.1
# A cushion contact counts only if it changes the velocity by more than this, in px/frame. Spin can
# press a ball against a cushion repeatedly, in contacts that are too small to see.
MIN_BANK_VELOCITY_CHANGE = 0.1


class Drill:
    """A table and a goal for one shot.

    ``play(drill)`` shows it at the playable table, and `DRILLS` has the built-in drills. Each part
    of the goal is optional, and a scratch always fails. The parameters are also attributes.

    Parameters
    ----------
    table : Table
        The balls, including the cue ball.
    pot : int, optional
        An object ball on `table` that the shot must pot.
    pocket : str, optional
        A name from `POCKETS`. The shot must pot `pot` there, or any object ball if `pot` is None.
    cushions : int, default 0
        The minimum number of cushion contacts, from 0 to 9. They are those of the cue ball before
        its first contact, plus those of the potted ball. If `pot`, `pocket` and `hit` are all None,
        every contact of the cue ball counts. A pocket's jaws never count.
    leave : ((float, float), float), optional
        A circle ``((x, y), radius)`` in px, in which the cue ball's center must stop. The radius is
        from 1 to 2000.
    physics : {"arcade", "cloth"}, Physics or Cloth, optional
        The physics model. The default is "arcade".
    hit : int, optional
        An object ball on `table` that the cue ball must hit first.
    tip : str, optional
        A sentence of advice that the playable table shows.
    solution : Move, optional
        A move that passes, for the table's "Show me" button. By default a search finds one.

    Raises
    ------
    InvalidInputError
        If `table` has no cue ball, `pot` or `hit` is not an object ball on it, a value is out of
        range, or the circle of `leave` is off the table.
    TypeError
        If an argument has the wrong type.

    Examples
    --------
    >>> table = pb.Table({0: (693, 400), 3: (693, 200)})
    >>> drill = pb.Drill(table, pot=3, pocket="bottom middle")
    >>> drill.goal
    'Pot the 3 in the bottom middle pocket.'
    >>> drill.passed(pb.simulate(drill.table, 270, 20, drill.physics))
    True
    >>> drill.fault(pb.simulate(drill.table, 270, 5, drill.physics))
    'The 3 did not drop: hit it harder (power ...).'
    """

    def __init__(
        self,
        table: Table,
        pot: int | None = None,
        pocket: str | None = None,
        cushions: int = 0,
        leave: Circle | None = None,
        physics: PhysicsChoice = None,
        *,
        hit: int | None = None,
        tip: str = "",
        solution: Move | None = None,
    ) -> None:
        self.physics = validate_physics(physics)
        self.table = validate_table(table, self.physics)
        self.pot = None if pot is None else _validate_object_ball("pot", pot, self.table)
        self.hit = None if hit is None else _validate_object_ball("hit", hit, self.table)
        self.pocket = (
            None if pocket is None else validation.validate_choice("pocket", pocket, POCKETS)
        )
        if self.pocket and len(table) == 1:
            raise InvalidInputError(
                "pocket= needs a ball to pot, but only the cue ball is on the table"
            )
        self.cushions = validation.validate_int("cushions", cushions, 0, MAX_CUSHIONS)
        self.leave = None if leave is None else _validate_leave(leave)
        self.tip = validation.validate_instance("tip", tip, str, '"Hit it softly."')
        self._supplied_solution = None if solution is None else validate_move(solution)

    @property
    def _is_pot_required(self) -> bool:
        return bool(self.pot or self.pocket)

    @property
    def _is_contact_required(self) -> bool:
        return bool(self.hit) or self._is_pot_required

    @property
    def goal(self) -> str:
        """The goal as one sentence."""
        cushion_phrase = f" off {_format_cushion_count(self.cushions)}" if self.cushions else ""
        clauses = []
        if self._is_pot_required:
            if self.hit:
                clauses.append(f"hit the {self.hit} first")
            ball_phrase = f"the {self.pot}" if self.pot else "a ball"
            pocket_phrase = f" in the {self.pocket} pocket" if self.pocket else ""
            clauses.append(f"pot {ball_phrase}{pocket_phrase}{cushion_phrase}")
        elif self.hit:
            clauses.append(f"hit the {self.hit}{cushion_phrase}")
        if self.leave:
            suffix = "" if self._is_contact_required else cushion_phrase
            clauses.append(f"stop the cue ball in the circle{suffix}")
        if not clauses:
            clauses.append(f"play the cue ball{cushion_phrase} without potting it")
        return f"{', and '.join(clauses).capitalize()}."

    def passed(self, shot: Shot) -> bool:
        """Return whether a shot meets the goal.

        Parameters
        ----------
        shot : Shot
            The result of ``simulate(drill.table, angle, power, drill.physics)``.

        Returns
        -------
        bool
            True if the shot meets every part of the goal without a scratch.

        Raises
        ------
        InvalidInputError
            If `shot` has a different table or physics than the drill.
        """
        return self._describe_failure(shot) is None

    def fault(self, shot: Shot) -> str | None:
        """Return the reason that a shot failed, with advice that passes exactly as it is rounded.

        Parameters
        ----------
        shot : Shot
            The result of ``simulate(drill.table, angle, power, drill.physics)``.

        Returns
        -------
        str or None
            One sentence, or None if the shot passed. It has no advice if no passing move is found.

        Raises
        ------
        InvalidInputError
            If `shot` has a different table or physics than the drill.
        """
        failure = self._describe_failure(shot)
        if failure is None:
            return None
        attempted_move = Move(shot.angle, shot.power, spin=shot.spin)
        if adjustment := self._find_adjustment(attempted_move):
            return f"{failure}: {adjustment.format_advice(attempted_move)}."
        return f"{failure}."

    @property
    def solution(self) -> Move:
        """A `Move` that passes.

        It is the `solution` argument, or else the most error-tolerant move that a search finds. The
        search tests every 0.1°, 24 powers and up to ten spins, and its result is cached.

        Raises
        ------
        InvalidInputError
            If the `solution` argument fails, or the search finds no passing move.
        """
        if self._supplied_solution:
            failure = self._describe_failure(self._simulate_move(self._supplied_solution))
            if failure is not None:
                raise InvalidInputError(f"the drill's solution fails: {failure}")
        if self._verified_solution is None:
            raise InvalidInputError(
                "no solution was found: pass solution=Move(...), or make the goal easier"
            )
        return self._verified_solution

    @cached_property
    def _verified_solution(self) -> Move | None:
        if self._supplied_solution and self._is_passing_move(self._supplied_solution):
            return self._supplied_solution
        return find_solution(self.table, self.physics, self._prefilter_shots, self.passed)

    def _simulate_move(self, move: Move) -> Shot:
        return simulate(self.table, move.angle, move.power, self.physics, spin=move.spin)

    def _is_passing_move(self, move: Move) -> bool:
        return self.passed(self._simulate_move(move))

    def _validate_shot(self, shot: Shot) -> None:
        example = "simulate(drill.table, 0, 20, drill.physics)"
        validation.validate_instance("shot", shot, Shot, example)
        if (shot.before, shot.physics) != (self.table, self.physics):
            raise InvalidInputError(
                "the table or physics of this shot is not the drill's: "
                "simulate with drill.table and drill.physics"
            )

    def _describe_failure(self, shot: Shot) -> str | None:
        """Return a clause for the first unmet part of the goal, or None if `shot` passes."""
        self._validate_shot(shot)
        if self._is_contact_required and shot.first_contact is None:
            scratch_clause = ", and went down" if shot.pocketed else ""
            return f"The cue ball hit nothing{scratch_clause}"
        if self.hit and self.hit not in shot.first_touched:
            return f"The cue ball hit the {shot.first_contact} first, not the {self.hit}"
        potted_balls = [
            ball
            for ball, pocket in zip(shot.pocketed, shot.pockets, strict=True)
            if ball != CUE and self.pot in (None, ball) and self.pocket in (None, pocket)
        ]
        if self._is_pot_required and not potted_balls:
            return self._describe_missed_pot(shot, self.pot or shot.first_contact or CUE)
        if CUE in shot.pocketed:
            return "The cue ball went down too" if potted_balls else "The cue ball went down"
        if self.cushions:
            cushion_count = self._count_cushions(shot, potted_balls)
            if cushion_count < self.cushions:
                cushion_phrase = _format_cushion_count(cushion_count)
                return f"That came off {cushion_phrase}, and the drill asks for {self.cushions}"
        if self.leave:
            center, radius = self.leave
            distance_outside = math.dist(shot.after[CUE], center) - radius
            if distance_outside > 0:
                distance_phrase = _format_distance(distance_outside)
                return f"The cue ball stopped {distance_phrase} outside the circle"
        return None

    def _describe_missed_pot(self, shot: Shot, ball: int) -> str:
        if ball in shot.pocketed:
            actual_pocket = shot.pockets[shot.pocketed.index(ball)]
            return f"The {ball} went into the {actual_pocket} pocket, not the {self.pocket}"
        if shot.path(ball):
            return f"The {ball} did not drop"
        return f"The {ball} was never hit"

    def _count_cushions(self, shot: Shot, potted_balls: list[int]) -> int:
        """Return the number of cushion contacts in `shot` that count toward `cushions`."""
        tracked_ball: int | None = CUE
        cushion_count = 0
        for event in shot.events:
            if event.kind == "contact" and self._is_contact_required:
                tracked_ball = potted_balls[0] if self._is_pot_required else None
            elif event.is_bank and event.balls[0] == tracked_ball:
                velocity_change = math.dist(event.velocities_before[0], event.velocities_after[0])
                if velocity_change > MIN_BANK_VELOCITY_CHANGE:
                    cushion_count += 1
        return cushion_count

    def _prefilter_shots(self, shots: Shots) -> NDArray[np.bool]:
        """Return a mask of the shots that meet the goal, ignoring `cushions`.

        A batch has no events, so its cushion contacts cannot be counted.
        """
        mask: NDArray[np.bool] = ~shots.pocketed[..., CUE]
        if self.hit:
            mask &= shots.first_contact == self.hit
        if self._is_pot_required:
            pocket_indices = shots.pockets[..., [self.pot]] if self.pot else shots.pockets
            if self.pocket:
                is_potted = pocket_indices == POCKETS.index(self.pocket)
            else:
                is_potted = pocket_indices >= 0
            mask &= is_potted.any(axis=-1)
        if self.leave:
            center, radius = self.leave
            mask &= np.linalg.norm(shots.after[..., CUE, :] - center, axis=-1) <= radius
        return mask

    def _find_adjustment(self, attempted_move: Move) -> Adjustment | None:
        """Return rounded changes with which `attempted_move` passes, or None if none is found."""
        adjustments = (
            find_adjustment(attempted_move, move, self.physics, self._is_passing_move)
            for move in self._generate_corrected_moves(attempted_move)
        )
        return next(filter(None, adjustments), None)

    def _generate_corrected_moves(self, attempted_move: Move) -> Iterator[Move]:
        """Yield moves that may pass, starting with those that change the fewest parameters.

        The order is a robust change to one parameter, the combinations of the attempt with the
        solution, the solution, and a change to one parameter that passes by luck.
        """
        correction = self._find_best_correction(attempted_move)
        if correction and correction.score > MIN_CORRECTION_SCORE:
            yield correction.move
        if solution := self._verified_solution:
            yield copy.replace(attempted_move, angle=solution.angle)
            yield copy.replace(solution, angle=attempted_move.angle)
            yield solution
        if correction:
            yield correction.move

    def _find_best_correction(self, move: Move) -> Correction | None:
        """Return the passing change to one parameter of `move` with the highest score, or None."""
        parameters = [StrokeParameter.ANGLE, StrokeParameter.POWER]
        if self.physics.max_spin:
            parameters += [StrokeParameter.TOP_SPIN, StrokeParameter.SIDE_SPIN]
        passing_corrections = []
        for parameter in parameters:
            for correction in find_corrections(
                self.table, self.physics, move, parameter, self._prefilter_shots
            ):
                if self._is_passing_move(correction.move):
                    passing_corrections.append(correction)
                    break
        return max(passing_corrections, key=lambda correction: correction.score, default=None)

    def __repr__(self) -> str:
        return f"<Drill: {self.goal}>"


def _format_cushion_count(count: int) -> str:
    return {0: "no cushion", 1: "a cushion"}.get(count, f"{count} cushions")


def _format_distance(distance: float) -> str:
    """Return `distance`, in px, as a phrase in ball widths."""
    width_count = round(distance / DIAMETER)
    return {0: "just", 1: "a ball's width"}.get(width_count, f"{width_count} ball widths")


def _validate_object_ball(parameter_name: str, value: object, table: Table) -> int:
    ball = validate_ball(value)
    object_balls = sorted(table.keys() - {CUE})
    if ball not in object_balls:
        raise InvalidInputError(
            f"{parameter_name}={ball} is not one of the object balls on this table, {object_balls}"
        )
    return ball


def _validate_leave(leave: object) -> Circle:
    if not isinstance(leave, (tuple, list)) or len(leave) != 2 or np.isscalar(leave[0]):
        raise validation.make_type_error(
            "leave", "a center and a radius, such as ((400, 300), 80)", leave
        )
    center = validation.validate_point("the center of leave", leave[0])
    radius = validation.validate_finite(
        "the radius of leave", leave[1], MIN_LEAVE_RADIUS, MAX_LEAVE_RADIUS
    )
    x, y = center
    nearest_legal_point = min(max(x, LEFT), RIGHT), min(max(y, BOTTOM), TOP)
    if math.dist(center, nearest_legal_point) >= radius:
        raise InvalidInputError(
            f"the circle of leave, with center ({x:g}, {y:g}) and radius {radius:g}, "
            "is off the table"
        )
    return center, radius
