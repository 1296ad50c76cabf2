from pathlib import Path

import pytest

from urnproof.proofs.batch import check_entry
from urnproof.proofs.claimfile import read_claims

ENTRIES = read_claims(Path(__file__).with_name("true_claims.toml"))


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.id)
def test_a_true_claim_is_proved_with_no_hint(entry):
    result = check_entry(entry, repair=False)
    assert result.error is None
    assert result.verdict.verdict == "proved", result.verdict.reason
