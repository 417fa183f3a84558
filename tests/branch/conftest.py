import pytest

from branches import Repo


@pytest.fixture
def repo(tmp_path):
    return Repo.with_an_old_finding(tmp_path / "shop")
