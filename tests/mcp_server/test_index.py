import re

import pytest

SOURCE = '\n\ndef add_vat(price):\n    """Add value added tax to a price."""\n'
QUESTION = "How is value added tax added to a price?"


@pytest.fixture
def shop(tmp_path):
    for folder in ("projects/shop", "projects-private"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "tax.py").write_text(SOURCE)
    return tmp_path / "projects/shop"


@pytest.fixture
def bank(open_bank, shop):
    return open_bank(mcp={"index_roots": [str(shop.parent)]})


async def test_indexed_code_is_reached_by_a_later_server(tools, serve, bank, shop):
    assert "Files read: 1" in await tools("index", path=str(shop))
    assert "added: 0" in await tools("index", path=str(shop))
    later = serve(bank)
    found = await later("recall", query=QUESTION)
    assert "add_vat(price) in tax.py" in found
    assert "line 3" in found
    assert "add_vat" in await later("recall", query=re.search(r"recall:fiber:\w+", found)[0])
    assert re.search(r"(?s)add_vat.*\(line 3\)", await later("context", query=QUESTION))
    assert "Code: shop-" in await later("stats")
    assert "add_vat" not in await serve(bank, "ben")("recall", query=QUESTION)


@pytest.mark.parametrize("name", ["recall", "context"])
async def test_code_and_memories_share_one_budget(tools, bank, ana, shop, name):
    await tools("index", path=str(shop))
    ana.remember("Value added tax is rounded down.")
    ana.remember("My sister keeps bees.")
    bank.user("ana", "diary").remember("I added value added tax to a price in secret.")

    both = await tools(name, query=QUESTION)
    assert "add_vat" in both
    assert "rounded down" in both
    assert "secret" not in both
    assert "tax.py" not in await tools(name, query="Who keeps bees?")
    for budget in (50, 101, 102, 130):
        assert bank.count_tokens(await tools(name, query=QUESTION, budget=budget)) <= budget


@pytest.mark.parametrize("path", ["..", "../projects-private", "shop/../..", "link", "../absent"])
async def test_a_path_outside_the_roots_is_refused(tools, bank, shop, path):
    (shop.parent / "link").symlink_to(shop.parents[1] / "projects-private")
    assert "outside" in await tools.error("index", path=f"{shop.parent}/{path}")
    assert bank.users() == []


@pytest.mark.parametrize("path", ["", ".", "/a\0b"])
async def test_a_path_must_be_absolute(tools, path):
    assert "absolute" in await tools.error("index", path=path)


@pytest.mark.parametrize(("roots", "advice"), [([], "index_roots = ["), (["."], "absolute")])
async def test_without_usable_roots_it_says_how_to_set_them(serve, open_bank, shop, roots, advice):
    tools = serve(open_bank(mcp={"index_roots": roots}))
    assert advice in await tools.error("index", path=str(shop))


async def test_a_shortened_note_keeps_its_name_and_place(tools, shop):
    filler = " ".join(f"Step {number} is logged for the auditors." for number in range(20))
    (shop / "tax.py").write_text(SOURCE.replace("price.", f"price. {filler}"))
    await tools("index", path=str(shop))
    found = await tools("recall", query=QUESTION, budget=90)
    assert re.search(r"\(shortened\) function add_vat\(price\) in tax.py\n.*\(line 3\)", found)
