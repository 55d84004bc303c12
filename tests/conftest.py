import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep the tests' vectors out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEXTCLUST_CACHE", os.fspath(tmp_path_factory.mktemp("cache")))
        yield
