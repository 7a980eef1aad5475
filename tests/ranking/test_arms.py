import pytest

from tests.ranking.benches import where
from workbench.errors import InputError
from workbench.ranking.arms import arm_notices, differences, needs_semantic_cards, resolve_arms
from workbench.store.store import PendingStore

STEMMED = {"name": "stemmed", "kind": "length-aware", "analyzer": "english", "k1": 2}
CARDS = {"name": "cards", "kind": "cards", "builds_on": "stemmed"}


def test_an_arm_inherits_what_applies_and_it_does_not_state_wherever_its_parent_stands():
    control = {"name": "control", "kind": "baseline", "builds_on": "cards"}
    control, cards, _ = resolve_arms([control, CARDS | {"b": 0.5}, STEMMED], where)
    assert [cards.settings[key] for key in ("analyzer", "k1", "b", "heading_weight")] == ["english", 2.0, 0.5, 1.5]
    assert control.settings == {"analyzer": "english"}


def test_every_setting_has_a_default():
    kinds = ["baseline", "aliases", "length-aware", "cards", "semantic-cards", "embedding", "fusion"]
    arms = resolve_arms([{"name": kind, "kind": kind} for kind in kinds], where)
    assert arms[2].settings == {"analyzer": "plain", "k1": 1.2, "b": 0.75}
    assert arms[-1].settings["of"] == ["semantic-cards", "embedding"]
    assert [needs_semantic_cards(arms[:end]) for end in (4, 5)] == [False, True]


@pytest.mark.parametrize(
    ("arm", "message"),
    [
        ({"kind": "card"}, 'arms/1/kind: unknown arm kind "card". Did you mean "cards"'),
        ({"analyser": "plain"}, 'arms/1/analyser: unknown key "analyser" in an arm. Did you mean "analyzer"'),
        ({"kind": "baseline", "k1": 1}, 'arms/1/k1: unknown key "k1"'),
        ({"analyzer": "klingon"}, "arms/1/analyzer: .*english"),
        ({"b": 1.5}, "arms/1/b: .*less than or equal to 1"),
        ({"k1": float("nan")}, "arms/1/k1"),
        ({"k1": True}, "arms/1/k1: .*number"),
        ({"name": "stemmed"}, 'arms/1/name: two arms are named "stemmed"'),
        ({"name": "Stemmed"}, 'arms/1/name: two arms are named "stemmed"'),
        ({"name": 7}, 'arms/1/name: arm 2 needs "name" as text'),
        ({"builds_on": "stemed"}, 'arms/1/builds_on: .*Did you mean "stemmed"'),
        ({"builds_on": "cards"}, "arms/1/builds_on: .*loop: cards → cards"),
        ({"kind": "fusion"}, "arms/1/of: .*two or more"),
        ({"kind": "fusion", "of": ["stemmed", "other"]}, 'arms/1/of: .*"other", which is no arm'),
        ({"kind": "fusion", "of": ["stemmed", "cards"]}, "arms/1/of: .*loop"),
        ({"kind": "external"}, 'arms/1/path: arm 2 needs "path"'),
    ],
)
def test_a_mistake_is_named_at_its_key(arm, message):
    with pytest.raises(InputError, match=message):
        resolve_arms([STEMMED, CARDS | arm], where)


@pytest.mark.parametrize(
    ("stated", "confounded"),
    [({}, False), ({"heading_weight": 3}, False), ({"k1": 1}, True), ({"analyzer": "plain"}, True)],
)
def test_adding_cards_is_confounded_by_a_changed_ranking_setting(stated, confounded):
    parent, arm = resolve_arms([STEMMED, CARDS | stated], where)
    assert differences(arm, parent).confounded is confounded


def test_a_change_of_ranking_alone_is_listed_and_not_confounded():
    parent, arm = resolve_arms([STEMMED, CARDS | {"kind": "length-aware", "b": 0.4}], where)
    assert differences(arm, parent) == ({"b": (0.75, 0.4)}, False)


def test_a_notice_names_what_comes_with_the_cards_until_it_is_switched_off():
    [notice] = arm_notices(PendingStore(), resolve_arms([STEMMED, CARDS], where))
    assert "pair_weight = 0 and topicality = 0" in notice
    assert (
        arm_notices(PendingStore(), resolve_arms([STEMMED, CARDS | {"pair_weight": 0, "topicality": 0}], where)) == []
    )
