"""The files that the benchmarks open, each written when it is first asked for."""

import json
import subprocess
import sys
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import schedlab
from schedlab.course.challenge.runs import score_recipe, train_attempt, validate_recipe
from schedlab.course.challenge_rules import own_problem
from schedlab.course.config import Course
from schedlab.course.exercises.outputs import record_outputs
from schedlab.course.seeds import get_student_seed
from schedlab.handlers.hand_in.selection import evaluate_sealed_split, select_checkpoint
from schedlab.history.build import build_history
from schedlab.history.records import ChallengeRecipe
from schedlab.optim.line_search import LINE_SEARCHES
from schedlab.training.progress import run_to_completion

from .pages import write_rows

COMMAND = (sys.executable, "-m", "schedlab")
# More than any cache holds. A larger class repeats these files under other names.
DIFFERENT_STUDENTS = 50
CODE = "def stop_check(losses, patience):\n    return patience\n"


def run_command(*arguments: object) -> None:
    subprocess.run([*COMMAND, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


@cache
def _get_temporary_directory() -> TemporaryDirectory[str]:
    return TemporaryDirectory()


def get_temporary_path(name: str) -> Path:
    """A path that lasts until the benchmarks end."""
    return Path(_get_temporary_directory().name, name)


def _write_once(name: str, write: Callable[[Path], object]) -> Path:
    if not (path := get_temporary_path(name)).exists():
        write(path)
    return path


def create_csv(count: int) -> Path:
    return _write_once(f"rows-{count}.csv", lambda path: write_rows(path, count))


def create_history(model: str, updates: int) -> Path:
    def write(path: Path) -> None:
        schedlab.save(schedlab.compare(model=model, allowance=updates, seed=5), path)

    return _write_once(f"{model}-{updates}.json", write)


def create_starter_config() -> Path:
    return _write_once("lab.toml", lambda path: run_command("init", path))


def create_config(tasks: int) -> Path:
    task = "[[tasks]]\nid = 'task-{0}'\npoints = 1\ntext = 'Why is $\\eta = {0}$ **too high**?'\n"
    text = "".join(map(task.format, range(tasks)))
    return _write_once(f"tasks-{tasks}.toml", lambda path: path.write_text(text, encoding="utf-8"))


def create_linear_histories(students: int, searches: bool) -> Path:
    """Full histories, each on its own seed. With `searches`, four of the runs are line searches."""

    def write(directory: Path) -> None:
        directory.mkdir()
        for seed in range(students):
            runs = [
                *schedlab.compare(seed=seed),
                *schedlab.compare(seed=seed, peak=0.6),
                *(
                    schedlab.compare(list(LINE_SEARCHES), seed=seed)
                    if searches
                    else schedlab.compare(seed=seed, peak=1.1)
                ),
                schedlab.run("cosine", seed=seed, peak=0.05),
            ]
            schedlab.save(runs, directory / f"{seed}.json")

    return _write_once(f"class-{students}-{searches}", write)


def _create_submission_text(number: int) -> str:
    """Four linear runs, four network runs, and the challenge with a range test and six runs."""
    id = f"{number:07d}"
    seed, problem = get_student_seed(id), own_problem(id)
    linear = schedlab.compare(seed=seed)
    network = schedlab.compare(model="network", optimiser="adam", peak=0.03, seed=seed)
    history = build_history([*linear, *network])
    run = history["runs"][2]
    data, student = history["datasets"][run["dataset"]], history["student"]
    student["id"] = id
    student["selection"] = selection = select_checkpoint(run, data, run["best"]["update"], id)
    student["frozen_looks"] = [evaluate_sealed_split(selection, data, "python")]
    essay = f"Essay {number}. " + "A large rate gains early and then fits the noise. " * 12
    answers = {"steering": "The training loss", "limit": "0.25", "patience": "40"}
    answers |= {"stop-rule": CODE, "experiment": essay, "second-look": essay}
    student["answers"] = [{"id": k, "question": "", "answer": text} for k, text in answers.items()]
    student["outputs"] = {"stop-rule": record_outputs("stop_check", CODE, id)["outputs"]}
    recipes: list[ChallengeRecipe] = [
        validate_recipe({**problem.reference, "peak": problem.reference["peak"] * fraction})
        for fraction in (0.03, 0.1, 0.3, 0.5, 1.5, 0.8)
    ]
    span = {"range": {"optimiser": "adam", "low": 1e-5, "high": 100}, "updates": 200}
    requests = [span, *({"run": recipe, "updates": 1000} for recipe in recipes)]
    attempts = [run_to_completion(train_attempt(problem, each))[0] for each in requests]
    handed_in = run_to_completion(score_recipe(problem, recipes[-1]))[0]
    student["challenges"] = {id: {"attempts": attempts, "handed_in": handed_in}}
    return json.dumps(history)


def _write_submission(number: int, path: Path) -> None:
    path.write_text(_create_submission_text(number), encoding="utf-8")


def create_submissions(count: int) -> list[Path]:
    paths = [get_temporary_path(f"hand-in-{number}.json") for number in range(count)]
    missing = {number: path for number, path in enumerate(paths) if not path.exists()}
    if missing:
        with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
            list(pool.map(_write_submission, missing, missing.values()))
    return paths


def create_submissions_zip(students: int) -> Path:
    """A class as Canvas gives it."""

    def write(path: Path) -> None:
        files = create_submissions(min(students, DIFFERENT_STUDENTS))
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for n in range(1, students + 1):
                archive.write(files[n % len(files)], f"sample{n}_{n}_{n}_history.json")

    return _write_once(f"class-{students}.zip", write)


def create_roster(students: int) -> Path:
    lines = [f"Student,ID,Section,{Course().title} (1)", "Points Possible,,,20"]
    text = "\n".join([*lines, *(f"Sample {n},{n},A," for n in range(1, students + 1))])
    return _write_once(
        f"roster-{students}.csv", lambda path: path.write_text(text, encoding="utf-8")
    )
