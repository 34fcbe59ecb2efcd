"""Read a CSV for the Experiment chapter, and list its columns."""

from typing import TypedDict

from schedlab.data.csv_dataset import list_columns, parse_dataset
from schedlab.data.dataset import Dataset
from schedlab.history.records import DatasetRecord
from schedlab.history.serialise import make_dataset_id, serialise_dataset
from schedlab.training.progress import ProgressGenerator
from schedlab.validation import InputError


class OwnData(TypedDict):
    id: str
    record: DatasetRecord


class OpenDataResponse(TypedDict):
    """Without `data`, either a column is still to be chosen or `cause` says what is wrong."""

    columns: list[str]
    x: str | None
    y: str | None
    data: OwnData | None
    cause: str | None
    notes: list[str]


def open_data(
    text: str, name: str, seed: int, x: str | None, y: str | None
) -> ProgressGenerator[OpenDataResponse]:
    """Return the columns of the CSV `text`, and its dataset `name` for `x`, `y` and `seed`.

    Raise InputError if `text` has no table; any other error is part of the response.
    """
    columns, default_x, default_y = list_columns(text)
    x, y = x or default_x, y or default_y
    response = OpenDataResponse(columns=columns, x=x, y=y, data=None, cause=None, notes=[])
    yield 0.3
    if x and y:
        try:
            dataset = parse_dataset(text, name, seed, x, y, response["notes"])
            response["data"] = make_own_data(dataset)
        except InputError as error:
            response["cause"] = str(error)
    return response


def make_own_data(dataset: Dataset) -> OwnData:
    """Return `dataset` in the form in which the page holds it."""
    return {"id": make_dataset_id(dataset), "record": serialise_dataset(dataset)}
