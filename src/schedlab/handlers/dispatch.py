"""The worker's entry point: a request becomes a job that the page advances in time slices."""

import json
from collections.abc import Callable, Generator
from dataclasses import dataclass
from importlib import import_module
from time import perf_counter
from typing import Any

from schedlab.history.serialise import to_json
from schedlab.validation import InputError

SLICE_SECONDS = 0.06

# A request's handler is the function of that name. Its module is imported on first use, to keep
# start-up short. The page's types are generated from the handlers' annotations.
_HANDLERS_BY_MODULE = {
    "course.exercises.checker": ["check_solution"],
    "course.exercises.execution": ["evaluate_custom_schedule"],
    "course.exercises.outputs": ["record_outputs"],
    "course.warmup_quiz": ["check_warmup_answer"],
    "handlers.challenge.diagnosis": ["get_diagnosis_question", "explain_diagnosis"],
    "handlers.challenge.review": ["run_random_search", "get_challenge_map"],
    "handlers.challenge.tuning": [
        "get_challenge",
        "run_attempt",
        "run_range_attempt",
        "submit_recipe",
    ],
    "handlers.experiment": ["open_data"],
    "handlers.grade.requests": [
        "open_class",
        "get_next_job",
        "grade_job",
        "collect_results",
        "restore_marks",
        "get_class_answers",
        "enter_mark",
        "drop_earlier_marks",
        "resolve_hold",
        "add_hand_marks",
        "get_feedback_page",
        "get_class_downloads",
    ],
    "handlers.guided.comparisons": ["plan_comparison", "run_comparison", "preview_comparison"],
    "handlers.guided.fitting": ["get_fit"],
    "handlers.guided.individual": ["advance_run", "get_initial_step"],
    "handlers.guided.snippets": ["get_pytorch_code"],
    "handlers.hand_in.selection": ["select_checkpoint", "evaluate_sealed_split"],
    "handlers.hand_in.task_status": ["check_tasks", "check_exercises", "check_seal"],
    "handlers.history_files": ["open_history", "merge_work", "export_checks"],
    "handlers.inputs": ["record_usage"],
    "handlers.line_search.surfaces": ["get_contours", "get_descent_paths"],
    "handlers.line_search.trials": ["get_search_trials"],
    "handlers.network.figure": ["run_figure", "get_figure_setup"],
    "handlers.network.seed_sweep": ["run_seed_sweep"],
    "handlers.optimisers.momentum_map": ["get_momentum_map"],
    "handlers.optimisers.trajectories": ["compare_optimisers"],
    "handlers.recipe": ["get_recipe_code"],
    "handlers.why.stability": ["get_stability"],
    "handlers.why.sweeps": ["get_rate_map", "run_noise_sweep"],
    "history.student_id": ["normalise_id"],
}
HANDLER_MODULES = {name: module for module, names in _HANDLERS_BY_MODULE.items() for name in names}


@dataclass
class PartialResult[Reply]:
    """Progress with a cumulative `reply`. Only the last one in each time slice is sent."""

    progress: float
    reply: Reply


def get_handler(name: str) -> Callable[..., Any]:
    """Import and return the handler of request `name`; raise KeyError if there is none."""
    handler: Callable[..., Any] = getattr(import_module(f"schedlab.{HANDLER_MODULES[name]}"), name)
    return handler


def _run_handler(name: str, request_json: str) -> Generator[float | PartialResult[Any], None, Any]:
    result = get_handler(name)(**json.loads(request_json))
    return (yield from result) if isinstance(result, Generator) else result


class Job:
    """One request in progress. It has no side effects, so discarding it cancels it."""

    def __init__(self, name: str, request_json: str) -> None:
        self.steps = _run_handler(name, request_json)
        self.has_sent_partial = False
        self.slice_seconds = SLICE_SECONDS

    def resume(self) -> str:
        """Run one time slice and return JSON with `progress`, `result`, `error` or `missing`.

        `progress` may come with a `partial`. The first one ends its slice at once and halves the
        next, so that a drag soon has something to show.
        """
        deadline, self.slice_seconds = perf_counter() + self.slice_seconds, SLICE_SECONDS
        message: dict[str, Any] = {}
        try:
            while True:
                step = next(self.steps)
                if isinstance(step, PartialResult):
                    message = {"progress": step.progress, "partial": step.reply}
                    if not self.has_sent_partial:
                        self.has_sent_partial, self.slice_seconds = True, SLICE_SECONDS / 2
                        return to_json(message)
                else:
                    message["progress"] = step
                if perf_counter() > deadline:
                    return to_json(message)
        except StopIteration as stop:
            return to_json({"result": stop.value})
        except InputError as error:
            return to_json({"error": str(error)})
        except ModuleNotFoundError as error:  # the page installs the package and retries
            return to_json({"missing": error.name})
