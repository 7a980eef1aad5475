import pytest

from workbench.trials.answers import Claim, check_claim

UNITS = {
    "vol13:77031": {
        "unit_id": "vol13:77031",
        "heading": "Stays abroad",
        "rationale": "Its card matches holiday, 52 weeks.",
        "text": "77031 From 6.4.16 the award continues for four\n   weeks of a stay abroad.",
    },
    "007": {"unit_id": "007", "text": "The limit is £16,000."},
}
STAY = ("vol13:77031", "continues for four weeks")


@pytest.mark.parametrize(
    ("text", "citations", "standing", "fault"),
    [
        ("It lasts 4 weeks, since 6 April 2016 (vol13:77031).", [STAY], "grounded", None),
        ("It lasts four weeks below £16000.", [STAY, ("007", "limit is")], "grounded", None),
        ("It lasts four weeks.", [], "uncited", None),
        ("It lasts 13 weeks.", [STAY], "unsupported", '"13"'),
        ("It lasts four weeks below £16,000.", [STAY], "unsupported", '"16,000"'),
        ("It began on 4 June 2016.", [STAY], "unsupported", '"4 June 2016"'),
        ("It lasts.", [STAY, ("vol13:99999", "the award continues")], "unsupported", "was not delivered"),
        ("It lasts.", [("007", STAY[1])], "unsupported", "quotation is not in"),
        ("It lasts.", [("007", "")], "unsupported", "too little"),
        ("A holiday is fine.", [(STAY[0], "card matches holiday")], "unsupported", "quotation is not in"),
        ("It lasts four days.", [STAY], "unsupported", '"4 days"'),
        ("It lasts 52 weeks.", [STAY], "unsupported", '"52"'),
    ],
)
def test_a_claim_is_grounded_only_in_the_source_text_of_delivered_units_that_it_cites(text, citations, standing, fault):
    cited = [{"unit_id": unit_id, "quotation": quotation} for unit_id, quotation in citations]
    checked = check_claim(Claim.model_validate({"text": text, "citations": cited}), UNITS)
    assert checked.standing == standing
    assert [fault in found for found in checked.faults] == ([True] if fault else [])
