from pathlib import Path

import pytest

from urnproof.proofs.batch import check_entry
from urnproof.proofs.claimfile import read_claims

ENTRIES = [
    e for file in sorted(Path(__file__).parent.glob("true_*.toml")) for e in read_claims(file)
]


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.id)
def test_a_true_claim_gets_its_verdict_with_no_hint(entry):
    result = check_entry(entry, repair=False)
    assert result.error is None
    assert result.verdict.verdict in ("proved", entry.expect), result.verdict.reason
