import pkgutil
from importlib import import_module

import workbench
from workbench.store.records import Record
from workbench.store.references import REFERENCES

#: By folder, the first parts of keys that are not followed. They name a manifest's version, something that is no file
#: of this store, or an object that a protocol or a trial lists among all that it binds.
NOT_FOLLOWED = {
    "protocols": {"corpus", "inputs", "judgments", "questions", "tuning"},
    "manifests": {"digest", "manifest"},
    "batches": {"manifest"},
    "carries": {"manifest", "old_manifest", "snapshot"},
    "sightings": {"settings"},
    "boundary-reviews": {"unit_digest"},
    "card-reviews": {"cards"},
    "calls": {"request"},
    "trials": {"cases", "stated"},
    "proposals": {"content"},
    "debates": {"evidence"},
    "turns": {"citations", "correction", "facts"},
}


def digest_keys(schema, definitions, path=()):
    if "$ref" in schema:
        yield from digest_keys(definitions[schema["$ref"].rpartition("/")[2]], definitions, path)
    if schema.get("pattern", "").startswith("^sha256:"):
        yield ".".join(path)
    for inner in [*schema.get("anyOf", ()), *filter(None, [schema.get("items")])]:
        yield from digest_keys(inner, definitions, path)
    for key, inner in schema.get("properties", {}).items():
        yield from digest_keys(inner, definitions, (*path, key))


def test_each_digest_in_each_kind_of_record_is_followed_or_is_listed_here():
    for module in pkgutil.walk_packages(workbench.__path__, "workbench."):
        if module.name != "workbench.__main__":
            import_module(module.name)
    for kind in Record.__subclasses__():
        if kind.__module__.startswith("workbench."):
            schema = kind.model_json_schema()
            keys = set(digest_keys(schema, schema.get("$defs", {})))
            assert set(REFERENCES[kind.folder]) <= keys
            others = {key.split(".")[0] for key in keys.difference(REFERENCES[kind.folder])}
            assert others <= NOT_FOLLOWED.get(kind.folder, set()), f"Add {kind.__name__}'s new keys to REFERENCES."
