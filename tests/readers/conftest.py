import pytest

from hdptopics.readers import Options, Table


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def read():
    """The column names and then every row."""

    def read(*paths, **options):
        table = Table(paths, Options(**options))
        return [table.columns] + [list(row.values()) for block in table.blocks() for row in block.to_pylist()]

    return read
