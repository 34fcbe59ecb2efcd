"""Write the page's TypeScript types from Python's annotations.

With --schema, write the history's JSON Schema too. Without, fail if that is out of date.
"""

import inspect
import json
import subprocess
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any, TypeAliasType, get_args, get_origin, get_type_hints

from pydantic import TypeAdapter, create_model

from schedlab.course.public_config import PublicCourse
from schedlab.handlers.dispatch import HANDLER_MODULES, PartialResult, get_handler
from schedlab.history.records import History

ROOT = Path(__file__).resolve().parent.parent
PUBLISHED_SCHEMA = ROOT / "docs" / "history.schema.json"
PACKAGED_SCHEMA = ROOT / "src" / "schedlab" / "history" / "schema.json"
TYPES = ROOT / "web" / "generated" / "python.d.ts"

Node = dict[str, Any]


def inline_references(node: Any, definitions: Node) -> Any:
    """With references and alternatives written out, which validates faster and names the field."""
    if not isinstance(node, dict):
        return node
    node = {**definitions.get(node.get("$ref", "").rpartition("/")[2], {}), **node}
    for alternative in node.pop("anyOf", ()):
        alternative = inline_references(alternative, definitions)
        node = {**node, **alternative, "type": [*node.get("type", ()), alternative["type"]]}
    if fields := node.get("properties"):
        node["required"] = [
            name for name in node.get("required", ()) if "filled" not in fields[name]
        ]
        node["properties"] = {
            name: inline_references(each, definitions) for name, each in fields.items()
        }
    for part in node.keys() & {"items", "additionalProperties"}:
        node[part] = inline_references(node[part], definitions)
    dropped = ("$ref", "$defs", "title", "description", "filled")
    return {key: value for key, value in node.items() if key not in dropped and value != []}


def build_history_schema() -> Node:
    schema = TypeAdapter(History).json_schema()
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "schedlab history"}
    return {**head, **inline_references(schema, schema["$defs"])}


def build_exchange_model(name: str) -> Any:
    hints = get_type_hints(get_handler(name))
    reply = hints.pop("return")
    partial: dict[str, Any] = {}
    if isinstance(alias := get_origin(reply), TypeAliasType):
        reply = alias.__value__[get_args(reply)]
    if get_origin(reply) is Generator:
        yielded, _, reply = get_args(reply)
        for each in (yielded, *get_args(yielded)):
            if get_origin(each) is PartialResult:
                partial["partial"] = get_args(each)[0]
    fields: dict[str, Any] = {
        key: (hints[key], ... if each.default is each.empty else each.default)
        for key, each in inspect.signature(get_handler(name)).parameters.items()
    }
    title = name.title().replace("_", "")
    request = create_model(f"{title}Request", **fields)
    return create_model(f"{title}Exchange", request=request, reply=reply, **partial)


def strip_constraints(node: Any) -> Any:
    """Only shapes: limits would become tuple types, and each field's title an alias."""
    if isinstance(node, list):
        return list(map(strip_constraints, node))
    if not isinstance(node, dict):
        return node
    if "prefixItems" in node:
        return {**node, "items": node["prefixItems"], "title": ""}
    dropped = (
        ("minItems", "maxItems") if "properties" in node else ("minItems", "maxItems", "title")
    )
    return {
        key: strip_constraints(value)
        for key, value in node.items()
        if key not in dropped or isinstance(value, dict)
    }


def generate_page_types() -> str:
    exchanges: dict[str, Any] = {name: build_exchange_model(name) for name in HANDLER_MODULES}
    requests = create_model("Requests", **exchanges)
    root = create_model("Python", requests=requests, course=PublicCourse)
    command = [str(ROOT / "node_modules/.bin/json2ts"), "--no-additionalProperties"]
    schema = json.dumps(strip_constraints(root.model_json_schema(mode="serialization")))
    return subprocess.check_output(command, input=schema, text=True)


if __name__ == "__main__":
    schema = build_history_schema()
    layouts = {PUBLISHED_SCHEMA: json.dumps(schema, indent=1), PACKAGED_SCHEMA: json.dumps(schema)}
    for path, text in layouts.items():
        if "--schema" in sys.argv:
            path.write_text(f"{text}\n", encoding="utf-8")
        elif json.loads(path.read_text(encoding="utf-8")) != schema:
            sys.exit(f"{path.name} is out of date. Run scripts/generate_types.py --schema.")
    TYPES.write_text(generate_page_types(), encoding="utf-8")
