import pytest

import southpaw
from southpaw.verify import verify


@pytest.fixture
def export(export):
    """Also has every export pass verification."""

    def run(**options):
        file = export(**options)
        run.report = export.report
        verdict = verify(run.report.path, southpaw.Options(**options), run.report.warnings)
        assert verdict.failures == []
        return file

    return run
