"""Lookup of a model by name, and the single-ball calculations `roll` and `power_for`."""

import inspect
import math

from .. import validation
from ..errors import InvalidInputError
from ..table import Point
from .arcade.model import Physics
from .base import MAX_POWER, NO_SPIN, Model, Roll, validate_power
from .cloth.model import Cloth

DEFAULT_PHYSICS = Physics()  # the model for physics=None
# Every model with its default constants, by name.
MODELS: dict[str, Model] = {model.name: model for model in (DEFAULT_PHYSICS, Cloth())}

SPIN_TOLERANCE = 1e-9  # ball radii by which rounding error may exceed a model's max_spin

type PhysicsChoice = Model | str | None


def compile_all() -> None:
    """Compile both engines and the batch validator, or load them from numba's cache.

    Otherwise each is compiled on first use, which delays that call by several seconds.
    """
    from . import batch_validation  # noqa: F401

    for model in MODELS.values():
        model.load_engine()


def validate_physics(physics: object) -> Model:
    """Return the model that `physics` selects: a Model, a name in MODELS, or None for arcade."""
    if physics is None:
        return DEFAULT_PHYSICS
    if isinstance(physics, Model):
        # A CustomPhysics with no function becomes the Physics that a save of it would load as.
        return physics if physics.user_functions else physics.drop_user_functions()
    if isinstance(physics, str):
        return MODELS[validation.validate_choice("physics", physics, MODELS)]
    names = " or ".join(map(repr, MODELS))
    expected = f"a Physics or a Cloth, such as Physics(friction=0.03) or Cloth(), or {names}"
    if inspect.isfunction(physics):
        expected = f"a model, such as CustomPhysics(resolve_collision={physics.__name__})"
    raise validation.make_type_error("physics", expected, physics)


def validate_spin(spin: object, physics: Model | None = None) -> Point:
    """Return `spin` as (side, top) in ball radii, within the `max_spin` of `physics` if passed."""
    if spin is NO_SPIN:
        return NO_SPIN
    side, top = validation.validate_pair("spin", spin, "side", "top")
    offset = math.hypot(side, top)
    if physics is None or offset <= physics.max_spin + SPIN_TOLERANCE:
        return side, top
    if physics.max_spin == 0:
        raise InvalidInputError(
            f'{physics.name} physics has no spin: pass physics="cloth" to use it'
        )
    raise InvalidInputError(
        f"spin must be at most {physics.max_spin:g} radii from the center (the miscue limit), "
        f"but ({side:g}, {top:g}) is {offset:.3g}"
    )


def roll(power: float, physics: PhysicsChoice = None) -> Roll:
    """Return how long and how far a single ball rolls after a center hit, with no cushions.

    Parameters
    ----------
    power : float
        The initial speed in px/frame, above 0 and at most 65.
    physics : {"arcade", "cloth"}, Physics or Cloth, optional
        The physics model. The default is "arcade".

    Returns
    -------
    Roll
        The duration as `frames` and `seconds`, and the `distance` in px.

    Raises
    ------
    InvalidInputError
        If `power` is out of range, or `physics` is an unknown name.

    See Also
    --------
    power_for : The inverse calculation.

    Examples
    --------
    >>> pb.roll(65)
    <Roll of 342 frames, 5.70 s, 3057.69 px>
    """
    return validate_physics(physics).compute_roll(validate_power(power))


def power_for(distance: float, physics: PhysicsChoice = None) -> float:
    """Return the minimum power at which a single ball rolls `distance`, with no cushions.

    Parameters
    ----------
    distance : float
        The distance in px, from 0 to the range at full power, ``roll(65, physics).distance``.
    physics : {"arcade", "cloth"}, Physics or Cloth, optional
        The physics model. The default is "arcade".

    Returns
    -------
    float
        The initial speed in px/frame, or 0 for a distance of 0.

    Raises
    ------
    InvalidInputError
        If `distance` is out of range, or `physics` is an unknown name.

    See Also
    --------
    roll : The inverse calculation.

    Examples
    --------
    >>> round(pb.power_for(1386), 2)
    29.49
    """
    distance = validation.validate_finite("distance", distance)
    model = validate_physics(physics)
    max_distance = model.compute_roll(MAX_POWER).distance
    if not 0 <= distance <= max_distance:
        raise InvalidInputError(
            f"distance must be at least 0 and at most {math.floor(max_distance * 100) / 100}, "
            f"the range at full power, not {distance:.10g}"
        )
    if distance == 0:
        return 0.0
    power = min(model.compute_min_power(distance), MAX_POWER)
    while model.compute_roll(power).distance < distance:  # corrects a quotient that rounded down
        power = math.nextafter(power, math.inf)
    return power
