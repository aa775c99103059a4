import pytest


@pytest.fixture
def repository(tmp_path):
    """Lays out what Git keeps of a repository: `repository("shop", "git@host:ana/shop")`."""

    def make(name, remote=None):
        (git := tmp_path / name / ".git").mkdir(parents=True, exist_ok=True)
        origin = f'[remote "origin"]\n\turl = {remote}\n' if remote else ""
        (git / "config").write_text(f"[core]\n\tbare = false\n{origin}")
        return git.parent

    return make


@pytest.fixture
def shop(repository):
    return repository("shop", "git@example.com:ana/shop.git")


@pytest.fixture
def blog(repository):
    return repository("blog", "https://example.com/ana/blog")
