import pytest

from workbench.cards.grounding import Source, find_quotation

SOURCE = Source(
    ["From 6.4.16 SPC is £1,250.50 for four weeks, or 26 weeks, in GB or the United Kingdom.", "Isle of Man"]
)


@pytest.mark.parametrize(
    ("text", "lacking"),
    [
        ("From 6 April 2016, or April 6, 2016, or 2016-04-06", []),
        ("It changed in April 2016", []),
        ("From 4 June 2016", ["4 June 2016", "June"]),
        ("£1250.5 for 4 weeks, or one of them", []),
        ("£1,250 for 62 weeks", ["1,250", "62"]),
        ("for nine weeks", ["nine"]),
        ("Applies in Great Britain, the UK and the Isle of Man", []),
        ("About State Pension Credit, or Pension Credit", []),
        ("It covers Housing Benefit in France. Anyone may ask", ["Housing Benefit", "France"]),
        ("Housing Benefit is paid", ["Housing Benefit"]),
        ("JSA is paid", ["JSA"]),
        ("for twenty-six weeks, or the two of them", []),
        ("for twenty four weeks, ninety days or two years", ["twenty four", "ninety", "two"]),
        ("four thousand pounds", ["four thousand"]),
        ("Ofgem says so. It says so. Isle of Man says so", ["Ofgem"]),
    ],
)
def test_a_figure_date_or_name_must_be_in_the_source_in_some_spelling(text, lacking):
    assert SOURCE.lacks(text) == lacking


@pytest.mark.parametrize(
    ("words", "figures"),
    [
        ("Fifty-two", "52"),
        ("a hundred and four", "104"),
        ("sixteen thousand", "16,000"),
        ("two hundred and fifty thousand three hundred", "250300"),
        ("three and four", "3 and 4"),
    ],
)
def test_a_number_in_words_and_in_figures_support_each_other_and_no_other(words, figures):
    assert Source([words]).lacks_figures(figures) == Source([figures]).lacks_figures(words) == []
    assert Source([words]).lacks_figures("2, 50 or 100") == ["2", "50", "100"]


def test_a_month_alone_is_a_date():
    assert SOURCE.lacks_figures("May it be paid from April, or from December?") == ["December"]


@pytest.mark.parametrize(
    ("quotation", "found"),
    [
        ("the claimant's home", "The claimant’s\n    home"),
        ("26 weeks", "26 weeks"),
        ("6 weeks", "6  weeks"),
        ("for 2", None),
        ("home is ignore", None),
        ("the claimant's house", None),
        (" ", None),
        ("“home is ignored.”", "home is ignored"),
        ("… is ignored for ...", "is ignored for"),
        ("home … for 26 weeks", None),
        ("...", None),
    ],
)
def test_a_quotation_is_whole_words_in_any_spacing_and_case(quotation, found):
    text = "İ: The claimant’s\n    home is ignored for 26 weeks1, then 6  weeks."
    place = find_quotation(quotation, text)
    assert (place and text[slice(*place)]) == found


@pytest.mark.parametrize(
    ("source", "supported", "unsupported"),
    [
        (
            "Pay £40 within 28 days.",
            [
                "a 28-day limit",
                "twenty-eight days",
                "40 pounds",
                "GBP 40",
                "£40.00 or 28 days",
                "within 28",
            ],
            ["28 weeks", "£28", "40% of claimants", "40 per cent", "$40", "40 claimants", "28 working days", "£40m"],
        ),
        ("Pay £40 within 28 days.", [], ["twenty-eight weeks", "28 full weeks", "the 28th week", "aged 40", "40p"]),
        ("Pay £40 within 28 days.", ["**28** days"], ["**28** weeks", "28+ weeks", "£40 a day", "£40 a week"]),
        ("The weekly rate is £40.", ["£40 a week"], ["£40 a month"]),
        ("£40 per week", ["£40 a week", "£40 weekly", "£40"], ["£40 a month", "£40 yearly", "40 weeks"]),
        ("for 13, 26 or 52\n  weeks1", ["13 weeks", "26 to 52 weeks"], ["13 days", "1 week", "13 or 26 months"]),
        ("twenty-eight (28) consecutive days", ["28 days"], ["28 hours"]),
        ("aged 16 or over, for a week\n1. if", ["16 years old", "age 16", "one week"], ["16 weeks", "one year"]),
        ("Rate (£)\nSingle   71.70", ["£71.70"], ["71.70%"]),
        ("3. It is paid each week for 6 months.", ["6 months"], ["3 weeks", "6 weeks"]),
        ("a rail 42 inches high for 10 workers", ["42-inch rail", "10 employees"], ["42 feet", "10 inches"]),
    ],
)
def test_a_figure_is_checked_together_with_its_unit(source, supported, unsupported):
    assert [text for text in supported + unsupported if Source([source]).lacks_quantities(text)] == unsupported


def test_a_card_is_checked_with_units_and_the_first_version_of_the_check_without():
    source = Source(["Pay £40 within 28 days."])
    assert (source.lacks("Pay £28 in 40 weeks"), source.lacks_figures("Pay £28 in 40 weeks")) == (
        ["£28", "40 weeks"],
        [],
    )
