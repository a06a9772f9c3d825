"""The public class, which attaches a user's functions to each run of the arcade engine."""

import inspect
from dataclasses import KW_ONLY, dataclass, field, fields
from functools import cached_property

from ...table import FloatArray
from ...user_function import UserFunction, format_function_code, validate_function
from ..arcade.model import Physics
from ..arcade.timebase import compute_timebase
from ..base import ResultArray
from ..trajectory import SegmentArray
from .calls import COLLISION, CUSHION, ImpactCaller, ImpactFunction, ImpactKind
from .protocol import MAX_ENGINE_SPEED


@dataclass(frozen=True, repr=False)
class CustomPhysics(Physics):
    """Arcade physics in which your own Python functions resolve the impacts.

    Each function replaces the elastic impact, and `collision_loss` applies afterward. Its arguments
    are NumPy arrays ``[x, y]``, in px and px/frame, which it may modify. A function with a
    parameter named `balls` also gets a tuple of the balls' numbers. Pass an instance as `physics`.

    Parameters
    ----------
    resolve_collision : callable, optional
        Takes ``(position_a, position_b, velocity_a, velocity_b)`` of two balls that touch and are
        approaching, and returns both new velocities. Ball a has the lower number.
    resolve_cushion : callable, optional
        Takes ``(velocity, normal)`` of a ball that reaches a cushion, and returns its new velocity.
        `normal` is the unit vector from the cushion toward the cloth.
    friction, collision_loss, stop_speed : float, optional
        The constants of `Physics`, with the same defaults. They are keyword-only.

    Raises
    ------
    InvalidInputError
        If a constant is out of range.
    TypeError
        If a function is not callable, or does not take those parameters.

    See Also
    --------
    Physics : The same model with elastic impacts between equal masses.

    Notes
    -----
    A function need not conserve momentum or energy. But a shot raises `InvalidInputError`, with the
    balls, the frame and the values, if a function:

    - raises, takes over 2 s, or returns the wrong shape, NaN or infinity;
    - leaves a ball moving into the other ball or into the cushion;
    - returns a speed over 650 px/frame, or keeps adding energy so that the balls do not stop;
    - leads to over 20,000 impacts in the shot.

    An impact at a closing speed below 0.001 px/frame is elastic, and calls no function. A game with
    a function cannot be saved.

    Examples
    --------
    A cue ball with three times the mass follows through a full hit:

    >>> def collide(position_a, position_b, velocity_a, velocity_b, balls):
    ...     mass_a, mass_b = (3 if ball == 0 else 1 for ball in balls)
    ...     normal = (position_b - position_a) / np.linalg.norm(position_b - position_a)
    ...     closing_speed = (velocity_a - velocity_b) @ normal
    ...     impulse = 2 * closing_speed / (1 / mass_a + 1 / mass_b) * normal
    ...     return velocity_a - impulse / mass_a, velocity_b + impulse / mass_b
    >>> physics = pb.CustomPhysics(resolve_collision=collide, collision_loss=0)
    >>> table = pb.Table({0: (300, 350), 1: (500, 350)})
    >>> impact = pb.simulate(table, 0, 10, physics).first_impact
    >>> np.divide(impact.velocities_after, impact.velocities_before[0][0]).round(2).tolist()
    [[0.5, 0.0], [1.5, 0.0]]
    """

    # A callable object may be unhashable, so the hash covers only the constants.
    resolve_collision: UserFunction | None = field(default=None, hash=False)
    resolve_cushion: UserFunction | None = field(default=None, hash=False)
    _: KW_ONLY
    friction: float = Physics.friction
    collision_loss: float = Physics.collision_loss
    stop_speed: float = Physics.stop_speed

    def __post_init__(self) -> None:
        super().__post_init__()
        for kind in COLLISION, CUSHION:
            if (function := getattr(self, kind.field_name)) is not None:
                validate_function(kind.field_name, function, kind.parameter_names, "balls")

    @cached_property
    def _impact_functions(self) -> dict[ImpactKind, ImpactFunction]:
        return {
            kind: ImpactFunction(function, "balls" in inspect.signature(function).parameters)
            for kind in (COLLISION, CUSHION)
            if (function := getattr(self, kind.field_name)) is not None
        }

    @property
    def user_functions(self) -> tuple[UserFunction, ...]:
        """Those of `resolve_collision` and `resolve_cushion` that were passed."""
        return tuple(function for function, _ in self._impact_functions.values())

    def drop_user_functions(self) -> Physics:
        """Return the model with the same constants, and elastic impacts.

        Returns
        -------
        Physics
            A model whose shots are the same as this one's up to their first impact.
        """
        return Physics(self.friction, self.collision_loss, self.stop_speed)

    @property
    def _timebase(self) -> FloatArray:
        return compute_timebase(self.friction, self.stop_speed, MAX_ENGINE_SPEED)

    def _simulate_shots(
        self,
        tables: FloatArray,
        strikes: FloatArray,
        after: FloatArray,
        results: ResultArray,
        state_buffer: FloatArray,
        segments: SegmentArray,
    ) -> int:
        states = state_buffer.view(self.load_engine().state_dtype)
        caller = ImpactCaller(self._impact_functions, states, self._timebase)
        with caller.attach_callbacks():
            return super()._simulate_shots(tables, strikes, after, results, state_buffer, segments)

    def __repr__(self) -> str:
        arguments = []
        for parameter in sorted(fields(self), key=lambda parameter: parameter.kw_only is True):
            value = getattr(self, parameter.name)
            if value != parameter.default:
                text = format_function_code(value) if callable(value) else repr(value)
                arguments.append(f"{parameter.name}={text}")
        return f"CustomPhysics({', '.join(arguments)})"
