"""The Python side of a call to a user's function: the call itself, and every error message."""

import reprlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from ... import validation
from ...errors import UserFunctionError
from ...table import FloatArray, unpack_ball_mask
from ...user_function import CallGuard, FailedCallError, UserFunction, get_function_name
from ..arcade.timebase import TIME_ROW
from .protocol import MAX_IMPACT_COUNT, MAX_SPEED, Problem

_RESULT_REPR = reprlib.Repr(maxother=80)  # the default would truncate an array of two floats


class ImpactKind(NamedTuple):
    """The form of the function for one kind of impact.

    Attributes
    ----------
    field_name : str
        The name of its field in `CustomPhysics`, and of its callback in the engine's state.
    parameter_names : tuple of str
        Its positional parameters.
    result_shape : tuple of int
        The shape of its return value, as an array.
    result_text, approach_text : str
        For error messages: its return value, and what must not remain true after the impact.
    """

    field_name: str
    parameter_names: tuple[str, ...]
    result_shape: tuple[int, ...]
    result_text: str
    approach_text: str


COLLISION = ImpactKind(
    "resolve_collision",
    ("position_a", "position_b", "velocity_a", "velocity_b"),
    result_shape=(2, 2),
    result_text="two velocities, each [vx, vy]",
    approach_text="the balls approaching each other",
)
CUSHION = ImpactKind(
    "resolve_cushion",
    ("velocity", "normal"),
    result_shape=(2,),
    result_text="one velocity [vx, vy]",
    approach_text="the ball moving into the cushion",
)


class ImpactFunction(NamedTuple):
    """A user's function, and whether it has a parameter named `balls`."""

    function: UserFunction
    takes_balls: bool


class ImpactCaller:
    """Calls `functions` for the engine whose state is the one record of `states`.

    A failed call or an invalid result raises `UserFunctionError` through the engine.
    """

    def __init__(
        self,
        functions: dict[ImpactKind, ImpactFunction],
        states: NDArray[Any],
        timebase: FloatArray,
    ) -> None:
        self._functions = functions
        self._state = states[0]
        self._frame_times = timebase[TIME_ROW]
        self._guard = CallGuard()
        # Views into the state, with one row [x, y] for each vector.
        self._arguments = states["arguments"].view(float).reshape(-1, 2)
        self._new_velocities = states["new_velocities"].view(float).reshape(-1, 2)
        self._impact_mask = states["impact_mask"]

    @contextmanager
    def attach_callbacks(self) -> Iterator[None]:
        """Let the engine call the functions during the `with` block."""
        # The state holds only the callbacks' addresses, so this dict keeps them alive.
        callbacks: dict[str, Callable[[], None]] = {"raise_problem": self._raise_problem}
        for kind, function in self._functions.items():
            callbacks[kind.field_name] = partial(self._call_function, kind, *function)
        for field_name, callback in callbacks.items():
            self._state[field_name] = id(callback)
        with self._guard.enforce_timeout():
            yield

    @property
    def _balls(self) -> tuple[int, ...]:
        return unpack_ball_mask(self._impact_mask.item())

    def _call_function(self, kind: ImpactKind, function: UserFunction, takes_balls: bool) -> None:
        vectors = self._arguments.copy()
        # Indexing is twice as fast as iterating over an array.
        arguments = [vectors[index] for index in range(len(kind.parameter_names))]
        keywords = {"balls": self._balls} if takes_balls else {}
        try:
            result = self._guard.call_function(function, *arguments, **keywords)
            velocities = _convert_result(result, kind)
        except FailedCallError as failure:
            raise self._make_error(kind, str(failure), has_result=False) from failure.__cause__
        self._new_velocities[: velocities.size // 2] = velocities

    def _raise_problem(self) -> NoReturn:
        kind = COLLISION if len(self._balls) == 2 else CUSHION
        problem = Problem(self._state["problem"])
        speed, closing_speed = self._state["max_speed"], self._state["closing_speed"]
        predicates = {
            Problem.NOT_FINITE: "returned NaN or infinity, as a division by zero does",
            Problem.TOO_FAST: (
                f"added too much energy: {speed:.5g} px/frame is over the limit of {MAX_SPEED:g}"
            ),
            Problem.ENDLESS_GAIN: "keeps adding energy, so the balls do not stop",
            Problem.STILL_APPROACHING: f"left {kind.approach_text} at {closing_speed:.4g} px/frame",
            Problem.TOO_MANY_IMPACTS: f"led to over {MAX_IMPACT_COUNT:,} impacts in one shot",
        }
        has_result = problem is not Problem.TOO_MANY_IMPACTS
        raise self._make_error(kind, predicates[problem], has_result)

    def _make_error(self, kind: ImpactKind, predicate: str, has_result: bool) -> UserFunctionError:
        state = self._state
        balls = self._balls
        function = self._functions[kind].function
        name = get_function_name(function)
        frame = np.interp(state["time"], self._frame_times, np.arange(len(self._frame_times)))
        call = f"{name}({_format_vectors(self._arguments[: len(kind.parameter_names)])})"
        if has_result:
            call += f" returned {_format_vectors(self._new_velocities[: len(balls)])}"
        ball_text = f"ball {balls[0]}" if len(balls) == 1 else "balls {} and {}".format(*balls)
        return UserFunctionError(
            f"the function {name} {predicate}. That was for {ball_text}, at frame {frame:.1f} of "
            f"the shot at {state['angle']:g}°, power {state['power']:g}: {call}",
            id(function),
        )


def _convert_result(result: Any, kind: ImpactKind) -> FloatArray:
    """Return `result` as an array, or raise `FailedCallError` if it has another type or shape."""
    try:
        array = validation.validate_array("result", result)
    except TypeError:
        array = np.empty(0)
    if array.shape != kind.result_shape:
        raise FailedCallError(f"must return {kind.result_text}, not {_RESULT_REPR.repr(result)}")
    return array


def _format_vectors(vectors: FloatArray) -> str:
    # Rounding turns an error such as 4e-14 into 0, and adding 0.0 turns -0.0 into 0.0.
    return ", ".join(
        f"[{round(x, 6) + 0.0:.5g}, {round(y, 6) + 0.0:.5g}]" for x, y in vectors.tolist()
    )
