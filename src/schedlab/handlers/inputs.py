"""The inputs that requests share: settings, a dataset and the budget to charge."""

from dataclasses import replace
from typing import NotRequired, TypedDict

from schedlab.data.dataset import Dataset
from schedlab.history.budget import UsageCounts, add_usage
from schedlab.history.records import Budget, DatasetRecord, OptionalSettings
from schedlab.history.serialise import make_dataset_id
from schedlab.models.registry import generate


class SettingsInput(OptionalSettings, total=False):
    """Any of a run's settings but its method."""

    peak: float
    allowance: int
    patience: int
    custom_rates: list[float]


class DatasetInput(TypedDict):
    """A `record` under its `id`; or generated data, from a `seed` or a `student`'s ID."""

    id: NotRequired[str]
    record: NotRequired[DatasetRecord]
    seed: NotRequired[int]
    student: NotRequired[str]
    noise: NotRequired[float]


class UsageContext(TypedDict):
    """The current `budget`, and the page's session ID, which is its key in `budget["sittings"]`."""

    budget: Budget
    sitting: str


class BudgetResponse(TypedDict):
    budget: Budget


def charge_budget(usage_context: UsageContext, cost: UsageCounts) -> Budget:
    """Return the budget of `usage_context` with `cost` added to its session."""
    return add_usage(usage_context["budget"], usage_context["sitting"], cost)


def record_usage(cost: dict[str, float], usage_context: UsageContext) -> BudgetResponse:
    """Return the budget of `usage_context` plus the `cost` of a request too long to lock it."""
    return {"budget": charge_budget(usage_context, cost)}


def load_dataset(data: DatasetInput, model: str = "linear") -> tuple[str, Dataset]:
    """Return the ID and dataset that `data` specifies for `model`; raise InputError if invalid."""
    # The imports are deferred, to keep them off the path to the first result.
    if "record" in data:
        from schedlab.history.deserialise import deserialise_dataset

        return data["id"], deserialise_dataset(data["record"])
    if "student" in data:
        from schedlab.course.seeds import get_student_seed

        dataset = generate(get_student_seed(data["student"]), data.get("noise"), model=model)
        dataset = replace(dataset, source={**dataset.source, "assigned": True})
    else:
        dataset = generate(data["seed"], data.get("noise"), model=model)
    return make_dataset_id(dataset), dataset
