"""The report is one page that stands alone, and in which the user's text stays text."""

from dataclasses import replace
from html.parser import HTMLParser

import pytest
from sklearn.datasets import make_friedman1
from sklearn.linear_model import Ridge

import biasvar as bv
from biasvar.report import to_html

AWKWARD = r"<b>cost</b> & $\frac{ in $ 价格 fill: #222222"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, text):
        self.texts.append((self.lasttag, text.strip()))

    def text_of(self, tag):
        return [text for inside, text in self.texts if inside == tag and text]


@pytest.fixture(scope="module")
def diagnosis():
    return bv.diagnose(Ridge(alpha=100), *make_friedman1(100, 5, noise=1, random_state=0))


@pytest.fixture(scope="module")
def page(diagnosis):
    return Page(to_html(diagnosis))


def test_verdict_comes_first_and_every_trial_is_listed(diagnosis, page):
    assert page.text_of("h1") == ["High bias"]
    sections = ["What to try next", "The curves", "The remedies, ranked", "The forecast"]
    assert page.text_of("h2") == [*sections, "Warnings"]
    assert page.text_of("code") == [diagnosis.remedy.code.replace("; ", "\n")]
    names = [name.removesuffix(" (recommended)") for name in page.text_of("th")]
    assert names[4 : 4 + len(diagnosis.trials)] == [trial.name for trial in diagnosis.trials]


def test_nothing_is_loaded_from_elsewhere(page):
    links = [value for name, value in page.attributes if name.endswith(("href", "src"))]
    ids = [value for name, value in page.attributes if name == "id"]
    assert page.tags.count("svg") == 4
    assert {link.removeprefix("#") for link in links} <= {*ids, "data:,"}
    assert len(ids) == len(set(ids))


def test_names_stay_text_in_prose_and_figures(diagnosis):
    trials = (replace(diagnosis.trials[0], name=AWKWARD), *diagnosis.trials[1:])
    awkward = replace(diagnosis, trials=trials, warnings=(AWKWARD,), validation_curve=None)
    page = Page(to_html(awkward, AWKWARD, [("Dropped", AWKWARD)]))
    assert "b" not in page.tags
    for tag in ["p", "li", "dd", "th", "text"]:
        assert AWKWARD in page.text_of(tag)
