"""The table's dimensions, the ball numbers, and `Table`, which holds the ball centers.

Lengths are in pixels (px). The origin is the cloth's bottom-left corner, and y points up.
"""

import math
from collections.abc import Callable, ItemsView, Iterable, Iterator, Mapping, ValuesView
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import validation
from .errors import InvalidInputError

type Point = tuple[float, float]
type FloatArray = NDArray[np.float64]

WIDTH = 1386.0  # px, of the cloth along x
HEIGHT = 711.0  # px, of the cloth along y
RAIL = 57.0  # px, the width of the rail around the cloth
DIAMETER = 38.0  # px, of a ball
RADIUS = DIAMETER / 2  # px, of a ball
METERS_PER_PIXEL = 0.05715 / DIAMETER  # a real ball's diameter is 57.15 mm

# The bounds of a ball's center, in px.
LEFT, RIGHT = RADIUS, WIDTH - RADIUS
BOTTOM, TOP = RADIUS, HEIGHT - RADIUS

MIDDLE = WIDTH / 2  # px, the x coordinate of the side pockets
# The pocket names. A pocket index refers to this order.
POCKETS = ("bottom left", "bottom middle", "bottom right", "top left", "top middle", "top right")

HEAD_STRING = 356.0  # px, the x coordinate of the line that bounds the kitchen
BREAK_SPOT = (HEAD_STRING, HEIGHT / 2)  # the cue ball's center before the break

BALL_COUNT = 16  # including the cue ball
CUE = 0  # the cue ball's number
EIGHT = 8  # the 8 ball's number
GROUPS = {"red": frozenset(range(1, 8)), "yellow": frozenset(range(9, 16))}  # ball numbers by group

OVERLAP_TOLERANCE = 1e-6  # px by which rounding error may make a ball overlap a ball or a cushion
MAX_REPR_LENGTH = 160  # characters; above this, a table's repr omits the coordinates

# The ball centers before the break. Each is offset by up to 2 px from a regular triangle, which
# would act as a Newton's cradle and barely spread.
RACK: dict[int, Point] = {
    CUE: BREAK_SPOT,
    1: (966, 355.5),
    9: (999, 333), 2: (1003, 375),
    3: (1037, 316.5), 8: (1036, 355.5), 10: (1038, 395.5),
    11: (1072, 292), 4: (1073, 333), 12: (1070, 374), 5: (1073, 415),
    6: (1108, 274.5), 13: (1107, 314.5), 7: (1108, 356.5), 14: (1106, 395.5), 15: (1108, 436.5),
}  # fmt: skip

FACING_LENGTH = 50  # px, from a cushion's nose to the back of its jaw


class Jaw(NamedTuple):
    """One side of a pocket in the cloth model.

    Attributes
    ----------
    nose : tuple of float
        The end of the cushion, where the facing starts.
    back : tuple of float
        The other end of the facing, toward the hole.
    hole_center : tuple of float
        The center of the pocket's hole.
    hole_radius : float
        A ball is pocketed when its center is within this distance of `hole_center`.
    """

    nose: Point
    back: Point
    hole_center: Point
    hole_radius: float


def _make_jaw(nose_x: float, facing_degrees: float, hole_center: Point, hole_radius: float) -> Jaw:
    """Return a jaw of the bottom cushion, whose facing is `facing_degrees` clockwise from +x."""
    radians = math.radians(facing_degrees)
    back = nose_x + FACING_LENGTH * math.cos(radians), -FACING_LENGTH * math.sin(radians)
    return Jaw((nose_x, 0.0), back, hole_center, hole_radius)


# The two ends of the bottom-left cushion, following the WPA equipment specification: a corner
# pocket's mouth is 76 px wide and a side pocket's 86 px. The other jaws are mirror images.
CORNER_JAW = _make_jaw(76 / math.sqrt(2), 142, hole_center=(-16.26, -16.26), hole_radius=36.0)
SIDE_JAW = _make_jaw(MIDDLE - 86 / 2, 180 - 104, hole_center=(MIDDLE, -30.0), hole_radius=27.0)


def make_read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Clear the writeable flag of `array` in place, and return the array."""
    array.setflags(write=False)
    return array


def validate_ball(ball: object) -> int:
    """Return `ball` as a ball number from 0 to 15."""
    return validation.validate_int("a ball number", ball, 0, BALL_COUNT - 1)


@lru_cache(maxsize=4096)
def unpack_ball_mask(mask: int) -> tuple[int, ...]:
    """Return the ball numbers in `mask`, in ascending order. Bit n represents ball n."""
    return tuple(ball for ball in range(BALL_COUNT) if mask >> ball & 1)


def is_within_cushions(center: Point) -> bool:
    """Return whether a ball at `center` is inside the rectangle that the cushions bound."""
    x, y = center
    return (
        LEFT - OVERLAP_TOLERANCE <= x <= RIGHT + OVERLAP_TOLERANCE
        and BOTTOM - OVERLAP_TOLERANCE <= y <= TOP + OVERLAP_TOLERANCE
    )


def _can_rest_in_jaw(jaw: Jaw, x: FloatArray, y: FloatArray) -> Any:
    """Return whether each center (x, y) is on the pocket's side of `jaw`, and outside its hole."""
    nose_x, _ = jaw.nose
    back_x, back_y = jaw.back
    hole_x, hole_y = jaw.hole_center
    pocket_sign = math.copysign(1, hole_x - nose_x)
    facing_dx = back_x - nose_x
    facing_length = math.dist(jaw.nose, jaw.back)
    # The center's coordinates from the nose: parallel to the facing, and normal to it.
    parallel = ((x - nose_x) * facing_dx + y * back_y) / facing_length
    normal = (y * facing_dx - (x - nose_x) * back_y) / facing_length * pocket_sign
    is_on_pocket_side = ((x - nose_x) * pocket_sign > 0) & (normal > 0)
    is_clear_of_facing = np.hypot(np.minimum(parallel, 0), normal) >= RADIUS - OVERLAP_TOLERANCE
    is_outside_hole = np.hypot(x - hole_x, y - hole_y) >= jaw.hole_radius - OVERLAP_TOLERANCE
    return is_on_pocket_side & is_clear_of_facing & is_outside_hole & (y > hole_y)


def is_within_jaws(centers: ArrayLike) -> Any:
    """Return whether a ball can rest in a pocket's jaws at each of `centers`.

    Parameters
    ----------
    centers : array_like, shape (..., 2)
        Ball centers that are not within the cushions.

    Returns
    -------
    ndarray of bool, shape (...)
        One flag per center.
    """
    x, y = np.moveaxis(np.asarray(centers, float), -1, 0)
    # Mirror every center onto the bottom-left cushion.
    x, y = np.minimum(x, WIDTH - x), np.minimum(y, HEIGHT - y)
    x, y = np.maximum(x, y), np.minimum(x, y)
    with np.errstate(all="ignore"):  # a coordinate may be infinite
        return np.where(
            x > WIDTH / 4, _can_rest_in_jaw(SIDE_JAW, x, y), _can_rest_in_jaw(CORNER_JAW, x, y)
        )


def get_placement_error(
    center: Point, balls: Mapping[int, Point], *, allow_jaws: bool = False
) -> str | None:
    """Return the reason that a ball cannot be placed at `center`, or None if it can.

    Parameters
    ----------
    center : tuple of float
        The proposed center, in px.
    balls : mapping
        The centers of the other balls, by ball number.
    allow_jaws : bool, default False
        Also accept a center in a pocket's jaws, where only the cloth model can leave a ball.
    """
    if not is_within_cushions(center):
        is_in_jaws = is_within_jaws(center)
        if not (allow_jaws and is_in_jaws):
            prefix = "that is in a pocket's jaws, and " if is_in_jaws else ""
            return (
                f"{prefix}its center must be within x {LEFT:g} to {RIGHT:g} "
                f"and y {BOTTOM:g} to {TOP:g}"
            )
    for ball, ball_center in balls.items():
        if math.dist(center, ball_center) < DIAMETER - OVERLAP_TOLERANCE:
            return f"it would overlap ball {ball} (centers must be at least {DIAMETER:g} apart)"
    return None


def sample_free_points(balls: Iterable[int], sample_point: Callable[[], Point]) -> dict[int, Point]:
    """Return a legal center for each of `balls`, by rejection sampling from `sample_point`."""
    centers: dict[int, Point] = {}
    for ball in balls:
        while ball not in centers:
            point = sample_point()
            if get_placement_error(point, centers) is None:
                centers[ball] = point
    return centers


def _validate_center(ball: int, value: object, other_balls: Mapping[int, Point]) -> Point:
    center = validation.validate_point(f"the position of ball {ball}", value)
    if reason := get_placement_error(center, other_balls, allow_jaws=True):
        x, y = center
        raise InvalidInputError(f"ball {ball} cannot be placed at ({x:g}, {y:g}): {reason}")
    return center


def _parse_center_array(balls: Any) -> dict[int, Point]:
    """Return the rows of a (16, 2) array by ball number, omitting rows that are entirely NaN."""
    is_row_sequence = isinstance(balls, list | tuple) and len(balls) == BALL_COUNT
    if not (isinstance(balls, np.ndarray) or is_row_sequence):
        expected = "a dict such as {0: (356, 355.5)}, or a (16, 2) array"
        raise validation.make_type_error("balls", expected, balls)
    array = validation.validate_array("balls", balls)
    if array.shape != (BALL_COUNT, 2):
        raise InvalidInputError(f"balls must have the shape (16, 2), not {array.shape}")
    return {
        ball: (x, y)
        for ball, (x, y) in enumerate(array.tolist())
        if not (math.isnan(x) and math.isnan(y))
    }


class Table(Mapping[int, Point]):
    """Balls at rest: an immutable mapping from ball number to center (x, y) in px.

    Ball 0 is the cue ball, 1 to 7 are red, 8 is the 8 ball, and 9 to 15 are yellow. The cloth is
    1386 × 711 px, with the origin at its bottom-left corner and y pointing up. A table iterates in
    ascending order of ball number, is hashable, and displays as an image in a notebook.

    Parameters
    ----------
    balls : mapping or array_like
        The centers by ball number, or a (16, 2) array with a row of NaN for each ball that is off
        the table. A center must be within x 19 to 1367 and y 19 to 692, or in a pocket's jaws
        (which only cloth physics accepts). Centers must be at least 38 px, one diameter, apart.

    Raises
    ------
    InvalidInputError
        If a ball number or a center is out of range, two balls overlap, or the shape is wrong.
    TypeError
        If `balls`, a ball number or a center has the wrong type.

    See Also
    --------
    Table.rack : The table before the break.
    Table.random : A random layout.

    Examples
    --------
    >>> table = pb.Table({0: (300, 300), 8: (900, 400)})
    >>> table[8]
    (900.0, 400.0)
    >>> table.with_ball(3, (600, 300)).without(8)
    Table({0: (300.0, 300.0), 3: (600.0, 300.0)})
    """

    def __init__(self, balls: Mapping[int, Point] | ArrayLike) -> None:
        if not isinstance(balls, Mapping):
            balls = _parse_center_array(balls)
        centers: dict[int, Point] = {}
        array = np.full((BALL_COUNT, 2), np.nan)
        for key, value in balls.items():
            ball = validate_ball(key)
            array[ball] = centers[ball] = _validate_center(ball, value, centers)
        self._array = make_read_only(array)

    @cached_property
    def _centers(self) -> dict[int, Point]:
        # x == x is false only for NaN, and is faster than math.isnan on this hot path.
        return {ball: (x, y) for ball, (x, y) in enumerate(self._array.tolist()) if x == x}

    @classmethod
    def from_array_unchecked(cls, array: FloatArray) -> Self:
        """Wrap an array that is known to be valid, without validating or copying it.

        Parameters
        ----------
        array : ndarray of float, shape (16, 2)
            The centers in px, with NaN for balls that are off the table. It is made read-only.

        Returns
        -------
        Table
            A table that shares memory with `array`.
        """
        table = cls.__new__(cls)
        table._array = make_read_only(array)
        return table

    @classmethod
    def rack(cls) -> Self:
        """Return the table before the break.

        Returns
        -------
        Table
            The 15 object balls racked, always identically, and the cue ball on the break spot.

        Examples
        --------
        >>> pb.Table.rack()[0]
        (356.0, 355.5)
        """
        return cls(RACK)

    @classmethod
    def random(cls, balls: int = 8, seed: int | np.random.Generator | None = None) -> Self:
        """Return a table with uniformly random, non-overlapping centers.

        Parameters
        ----------
        balls : int, default 8
            The number of balls, from 2 to 16: the cue ball, the 8 ball, and then randomly chosen
            reds and yellows alternately.
        seed : int or numpy.random.Generator, optional
            A seed of at least 0, or a generator to draw from. By default every call differs.

        Returns
        -------
        Table
            The random layout.

        Raises
        ------
        InvalidInputError
            If `balls` or `seed` is out of range.

        Examples
        --------
        >>> len(pb.Table.random(5, seed=0))
        5
        """
        ball_count = validation.validate_int("balls", balls, 2, BALL_COUNT)
        if not (seed is None or isinstance(seed, np.random.Generator)):
            seed = validation.validate_int("seed", seed, 0)
        rng = np.random.default_rng(seed)
        shuffled_groups = [rng.permutation(sorted(group)) for group in GROUPS.values()]
        alternating_balls = np.column_stack(shuffled_groups).ravel().tolist()
        selected_balls = [CUE, EIGHT, *alternating_balls][:ball_count]

        def sample_point() -> Point:
            return rng.uniform(LEFT, RIGHT), rng.uniform(BOTTOM, TOP)

        return cls(sample_free_points(selected_balls, sample_point))

    @property
    def array(self) -> FloatArray:
        """The centers in px as a read-only (16, 2) array, with NaN for balls off the table."""
        return self._array

    @cached_property
    def in_jaws(self) -> tuple[int, ...]:
        """The numbers of the balls that rest in a pocket's jaws, beyond the cushion line."""
        return tuple(
            [ball for ball, center in self._centers.items() if not is_within_cushions(center)]
        )

    def without(self, ball: int) -> Table:
        """Return a copy of this table with one ball removed.

        Parameters
        ----------
        ball : int
            The ball number, from 0 to 15. The ball need not be on the table.

        Returns
        -------
        Table
            The table without `ball`.

        Raises
        ------
        InvalidInputError
            If `ball` is out of range.
        """
        array = self._array.copy()
        array[validate_ball(ball)] = np.nan
        return Table.from_array_unchecked(array)

    def with_ball(self, ball: int, spot: Point) -> Table:
        """Return a copy of this table with one ball added or moved.

        Parameters
        ----------
        ball : int
            The ball number, from 0 to 15.
        spot : tuple of float
            Its center (x, y) in px: within x 19 to 1367 and y 19 to 692, or in a pocket's jaws.

        Returns
        -------
        Table
            The table with `ball` at `spot`.

        Raises
        ------
        InvalidInputError
            If `ball` or `spot` is out of range, or the ball would overlap another.
        """
        other_balls = self.without(ball)
        array = self._array.copy()
        array[ball] = _validate_center(ball, spot, other_balls)
        return Table.from_array_unchecked(array)

    def __getitem__(self, ball: int) -> Point:
        return self._centers[ball]

    def __contains__(self, ball: object) -> bool:
        return ball in self._centers

    def __iter__(self) -> Iterator[int]:
        return iter(self._centers)

    def items(self) -> ItemsView[int, Point]:
        """Return the balls on the table, with their centers.

        Returns
        -------
        ItemsView
            Pairs (ball, (x, y)), in ascending order of ball number.
        """
        return self._centers.items()

    def values(self) -> ValuesView[Point]:
        """Return the centers of the balls on the table.

        Returns
        -------
        ValuesView
            Points (x, y) in px, in ascending order of ball number.
        """
        return self._centers.values()

    def __len__(self) -> int:
        return len(self._centers)

    def __hash__(self) -> int:
        return hash(tuple(self._centers.items()))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Table):
            return self._centers == other._centers
        return super().__eq__(other)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_array_unchecked, (self._array,)

    def __repr__(self) -> str:
        if self._centers == RACK:
            return "Table.rack()"
        expression = f"Table({self._centers})"
        if len(expression) <= MAX_REPR_LENGTH:
            return expression
        return f"<Table of balls {', '.join(map(str, self))}>"

    def _repr_svg_(self) -> str:
        from .physics import validate_physics
        from .rendering.svg import render_position

        return render_position(self, physics=validate_physics("cloth" if self.in_jaws else None))
