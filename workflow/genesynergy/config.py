"""Checks a config against the schema, and fills in its defaults."""

import json
import os
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from genesynergy import HOME
from genesynergy.errors import InputError, listing, suggestion
from genesynergy.settings import Settings

SCHEMAS = HOME / "workflow" / "schemas"
_TYPES = {
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "array": "a list",
    "object": "keys with values (`key: value`)",
    "null": "empty",
}
# What is wrong with a value, for each rule of the schema. {} is the rule's own value.
_FAULTS = {
    "type": "will not do: it must be {}",
    "enum": "is none of the choices, which are {}",
    "minimum": "is less than the minimum, {}",
    "maximum": "is more than the maximum, {}",
    "exclusiveMinimum": "must be more than {}",
    "exclusiveMaximum": "must be less than {}",
    "minItems": "must list at least {}",
    "maxItems": "must list at most {}",
    "minProperties": "must have at least {} entry",
    "minLength": "must not be empty",
    "uniqueItems": "lists an item twice",
}


def schema() -> dict[str, Any]:
    """The whole schema, with each stage's file in the place of its `$ref`."""
    whole = _load("config.schema.yaml")
    whole["properties"] = {
        key: _load(part["$ref"]) if "$ref" in part else part for key, part in whole["properties"].items()
    }
    # A second cohort takes the keys of `inputs`, but its defaults are the discovery's values.
    keys = deepcopy(whole["properties"]["inputs"]["properties"])
    for part in keys.values():
        del part["default"]
    comparison = whole["properties"]["comparisons"]["additionalProperties"]
    comparison["properties"]["validation"]["properties"]["inputs"]["properties"] = keys
    return whole


def complete(config: Settings) -> Settings:
    """The config with every default filled in. Raises InputError for one that the schema does not allow."""
    whole = schema()
    config = _as_meant(config, whole)
    errors = list(Draft202012Validator(whole).iter_errors(config))
    # A misspelt key also makes a required one go missing, and the misspelling is the cause.
    unknown = [error for error in errors if error.validator == "additionalProperties"]
    if errors:
        raise InputError("\n".join(dict.fromkeys(_explain(error) for error in unknown or errors)))
    filled = _with_defaults(config, whole)
    folders = {key: os.path.normpath(Path(filled[key]).expanduser()) for key in ("outdir", "downloads")}
    return _with_folders(filled | folders, folders)


def defaults(stage: str, **settings: Any) -> Settings:
    """One stage's settings: those given, and the defaults of the rest."""
    return _with_defaults(settings, schema()["properties"][stage])


def _load(name: str) -> dict[str, Any]:
    return yaml.load((SCHEMAS / name).read_bytes(), yaml.CSafeLoader)


def _part_for(key: str, parent: dict[str, Any]) -> dict[str, Any]:
    return parent.get("properties", {}).get(key) or parent.get("additionalProperties") or {}


def _as_meant(value: Any, part: dict[str, Any]) -> Any:
    """Read a value as the type that its key takes.

    YAML takes `1e-3` for text, as `--config` does every nested number. And people write one item without its list.
    From Python come paths, tuples and arrays.
    """
    types = part.get("type", [])
    if isinstance(value, dict):
        return {key: _as_meant(child, _part_for(key, part)) for key, child in value.items()}
    if isinstance(value, os.PathLike) or hasattr(value, "tolist"):
        return _as_meant(os.fspath(value) if isinstance(value, os.PathLike) else value.tolist(), part)
    if isinstance(value, list | tuple):
        return [_as_meant(child, part.get("items", {})) for child in value]
    if isinstance(value, str) and types and "string" not in types:
        with suppress(ValueError):
            value = json.loads(value.lower())
    if isinstance(value, float) and value.is_integer() and "integer" in types:
        value = int(value)
    if value is not None and types in ("array", ["array", "null"]) and not isinstance(value, list):
        return _as_meant([value], part)
    return value


def _with_defaults(value: Any, part: dict[str, Any]) -> Any:
    if not isinstance(value, dict):
        return value
    known = part.get("properties", {})
    filled = {key: deepcopy(child["default"]) for key, child in known.items() if "default" in child} | value
    return {key: _with_defaults(child, _part_for(key, part)) for key, child in filled.items()}


def _with_folders(value: Any, folders: dict[str, str]) -> Any:
    """Write out a leading `{outdir}/`, `{downloads}/` or `~/` in every path."""
    if isinstance(value, dict):
        return {key: _with_folders(child, folders) for key, child in value.items()}
    if isinstance(value, list):
        return [_with_folders(child, folders) for child in value]
    if isinstance(value, str) and "/" in value:
        head, rest = value.split("/", 1)
        starts = {"~": Path.home()} | {f"{{{key}}}": folder for key, folder in folders.items()}
        return f"{starts.get(head, head)}/{rest}"
    return value


def _explain(error: ValidationError) -> str:
    place = ".".join(map(str, error.absolute_path))
    where = f"Config key '{place}'" if place else "The config"
    part: Any = error.schema
    instance: Any = error.instance
    if error.validator == "additionalProperties":
        known = list(part["properties"])
        key = next(str(key) for key in instance if key not in known)
        return f"{where} has the unknown key {key!r}.{suggestion(key, known)} Known keys: {listing(known, 30)}."
    rule: Any = error.validator_value
    if error.validator == "required":
        return f"{where}: {'; '.join(f'{key!r} is a required key' for key in rule if key not in instance)}. Add it."
    hint = suggestion(str(instance), map(str, rule)) if error.validator == "enum" else ""
    if error.validator == "type":
        hint = " Put it in quotes." if "string" in rule and not isinstance(instance, list | dict | None) else ""
        rule = " or ".join(_TYPES[name] for name in ([rule] if isinstance(rule, str) else rule))
    elif error.validator == "enum":
        rule = ", ".join(map(_as_yaml, rule))
    fault = _FAULTS.get(str(error.validator), "is not allowed here").format(rule)
    meaning = " ".join(part.get("description", "").split())
    return f"{where}: {_as_yaml(instance)} {fault}.{hint} {meaning}".rstrip()


def _as_yaml(value: Any) -> str:
    return "an empty value" if value is None else json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
