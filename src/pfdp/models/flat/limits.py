"""What an app must say beside a model's answer, since its user will not have read the manual."""

from typing import TYPE_CHECKING, Any

from pfdp.models.image.decisions import Rules
from pfdp.models.operating_point import EVEN

if TYPE_CHECKING:
    from pfdp.models.image.model import Model


def limits_of(model: Model) -> list[str]:
    """Whole sentences: what holds for every model, this one's own from `about`, and what follows from its parts."""
    limits = ["This is not a diagnosis. A result is a prompt to look."]
    own = model.about.get("limits")  # a model file may hold anything in `about`
    if isinstance(own, list):
        limits += map(str, own)
    if model.finder:
        limits.append("The box can land on the wrong thing, so look at what it holds.")
    else:
        limits.append("The whole photo is judged, so it must be an upright close-up.")
    if isinstance(model.decision, Rules):
        limits.append("The score is 0 or 1, by a rule. It is not a probability.")
    elif model.prevalence != EVEN:
        limits.append(f"The score assumes {model.classes[1]} in {100 * model.prevalence:.4g}% of those screened.")
    else:
        limits.append(
            f"The score assumes that both classes are equally common. Where {model.classes[1]} is rare, "
            "most flagged photos do not show it."
        )
    limits.append(_evidence(model.about))
    return limits


def _evidence(about: dict[str, Any]) -> str:
    try:
        photos = sum(about["fitted on"].values())
        sensitivity, specificity = about["measured"]["sensitivity"], about["measured"]["specificity"]
        return (
            f"In cross-validation on its {photos} training photos, it had a sensitivity of {sensitivity:.0%} and a "
            f"specificity of {specificity:.0%}. Expect less with other cameras and patients."
        )
    except KeyError, TypeError, AttributeError, ValueError:
        return "How often it is right was not measured when it was made."
