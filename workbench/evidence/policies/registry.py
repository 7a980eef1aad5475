"""The policies that ship, and reading one that a file declares."""

import tomllib
from pathlib import Path

from pydantic import ValidationError

from workbench.errors import InputError, at, did_you_mean
from workbench.evidence.policies.guidance import GUIDANCE
from workbench.evidence.policies.plant_records import PLANT_RECORDS
from workbench.evidence.policies.schema import Policy
from workbench.tables.files import read_json, read_text

POLICIES = {policy.name: policy for policy in (GUIDANCE, PLANT_RECORDS)}


def unknown_policy(name: str) -> str:
    return f'there is no policy "{name}".{did_you_mean(name, POLICIES)} Those that ship are {" and ".join(POLICIES)}'


def find_policy(policy: Policy | Path | str) -> Policy:
    """The policy of that name, or the one in a TOML or JSON file: a policy on its own, or a protocol."""
    if isinstance(policy, Policy):
        return policy
    if policy in POLICIES:
        return POLICIES[str(policy)]
    path = Path(policy)
    if path.suffix.lower() not in (".toml", ".json"):
        raise InputError(f"--policy: {unknown_policy(str(policy))}; or name a .toml or .json file that declares one.")
    try:
        stated = read_json(path) if path.suffix.lower() == ".json" else tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{at(path)}: it is not valid TOML: {error}. Correct it.") from None
    if isinstance(stated, dict) and ("evidence" in stated or "arms" in stated):
        table = stated.get("evidence", {})
        stated = table.get("policy", GUIDANCE.name) if isinstance(table, dict) else table
    return _declared(stated, path)


def _declared(stated: object, path: Path) -> Policy:
    if isinstance(stated, str):
        if stated not in POLICIES:
            raise InputError(f"{at(path)}: {unknown_policy(stated)}.")
        return POLICIES[stated]
    try:
        return Policy.model_validate(stated)
    except ValidationError as error:
        first = min(error.errors(), key=lambda item: item["type"] != "extra_forbidden")
        key = ".".join(map(str, first["loc"])) or "policy"
        if first["type"] == "extra_forbidden":
            raise InputError(f'{at(path)}: unknown key "{key}".{did_you_mean(key, Policy.model_fields)}') from None
        raise InputError(f'{at(path)}: "{key}": {first["msg"]}. docs/supersession.md lists the keys.') from None
