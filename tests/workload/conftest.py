import pytest
from rides.linter import BINARY, run


@pytest.fixture(scope="session")
def tables(tmp_path_factory):
    """A folder with data/, sample/ and the data's stats.json. Needs numpy, pyarrow and planlint-data."""
    if not BINARY.with_name("planlint-data").exists():
        pytest.skip("planlint-data is not built")
    pytest.importorskip("numpy")
    pytest.importorskip("pyarrow")
    from rides.data import write_data

    folder = tmp_path_factory.mktemp("rides")
    write_data(folder / "data", folder / "sample")
    done = run("stats", "--data", folder / "data", "--output", folder / "stats.json")
    assert done.returncode == 0, done.stderr
    return folder
