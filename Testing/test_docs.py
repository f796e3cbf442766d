import re
from pathlib import Path

import pytest

from docs import make_parameters

ROOT = Path(__file__).parent.parent


def test_the_parameter_page_is_current():
    assert make_parameters.PAGE.read_text("utf-8") == make_parameters.page()


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
