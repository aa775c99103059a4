import itertools
import json

import pytest

from fadewell import Note, Turn
from fadewell.agents.coding import MOST_CHARS, CodingSession, in_project


@pytest.fixture
def session(ana, clock):
    """A new session in a folder, in which the user has said these things."""
    names = itertools.count()

    def session(folder, *prompts):
        made = CodingSession(ana, folder, f"s{next(names)}")
        for prompt in prompts:
            clock.advance(minutes=1)
            made.prompt(prompt)
            made.reply("Understood.")
        clock.advance(minutes=1)
        return made

    return session


def orders(block):
    return " ".join(line for line in block.splitlines() if line.startswith("!"))


def test_no_order_or_fact_crosses_projects_but_the_persons_hold_in_all(session, shop, blog):
    session(shop, "Always keep answers short and use pnpm.", "The default branch is trunk.")
    session(blog, "Always use yarn.", "The default branch is main.")
    for folder, own, other in (
        (shop, "pnpm trunk", "yarn main"),
        (blog, "yarn main", "pnpm trunk"),
    ):
        start = (new := session(folder)).start()
        assert "answers short" in orders(start)
        assert own.split()[0] in orders(start)
        told = start + new.prompt("What is the default branch, and the package manager?")
        assert own.split()[1] in told
        assert not [word for word in [*other.split(), "outdated", "(from"] if word in told]


def test_a_change_in_one_project_ends_the_persons_word_in_all(session, ana, shop, blog):
    session(shop, "Please keep your answers short.", "I live in Lisbon.")
    running = session(shop)
    assert "short" in orders(running.start())
    session(blog, "You don't have to keep your answers short any more.", "I moved to Berlin.")
    assert "short" not in orders(session(shop).start())
    assert [each.text for each in ana.profile() if each.topic == "home"] == ["I moved to Berlin"]
    assert "Correction" in running.prompt("Add a cart page.")


def test_a_request_to_forget_reaches_the_person_and_the_replies(session, ana, shop, blog):
    told = session(shop)
    told.prompt("I'm allergic to peanuts.")
    told.reply("Noted: you are allergic to peanuts.")
    assert "Done" in session(blog).prompt("Please forget that I'm allergic to peanuts.")
    for memory in (ana, in_project(ana, shop), in_project(ana, blog)):
        assert "peanut" not in " ".join(each.text for each in memory.memories())


def test_forget_that_means_the_last_message_wherever_it_went(session, ana, shop):
    session(shop, "Always use pnpm.", "I have a beagle called Toast.", "Please forget that.")
    session(shop, "I live in Lisbon.", "Always deploy to staging first.", "Please forget that.")
    assert [each.text for each in ana.profile()] == ["I live in Lisbon"]
    assert [each.text for each in in_project(ana, shop).profile()] == ["Always use pnpm"]


def test_each_memory_is_sent_once_until_the_context_is_emptied(session, ana, shop):
    ana.remember("I am vegan.")
    now = session(shop, "Always use pnpm.")
    assert "pnpm" not in now.start() + now.prompt("Do I use pnpm? Am I vegan?")
    assert "vegan" not in now.prompt("What do I eat?")
    now.empty()
    assert "pnpm" in orders(now.start())


def test_a_block_is_never_longer_than_claude_code_takes(ana, shop):
    rows = (" ".join(f"c{n}x{m} {'-' * 64}" for m in range(25)) for n in range(8))
    ana.add_notes(Note(text, pinned=True, key=text[:4]) for text in rows)
    assert MOST_CHARS / 2 < len(CodingSession(ana, shop, "s", 20_000).start()) <= MOST_CHARS


def test_a_password_that_was_asked_for_reaches_neither_project_nor_person(session, ana, shop):
    (now := session(shop)).reply("What is your password?")
    now.prompt("it's Tr0ub4dor&3x, and I'm allergic to peanuts")
    stored = " ".join(e.text for each in (ana, now.memory) for e in each.memories())
    assert "peanuts" in stored and "Tr0ub" not in stored


def test_a_named_namespace_keeps_everything(bank, ana, shop):
    CodingSession(work := bank.user("ana", "work"), shop, "s").prompt("I live in Lisbon.")
    assert (len(work.profile()), len(ana.profile())) == (1, 0)


def test_transcripts_go_to_their_projects_once(bank, ana, session, shop, tmp_path):
    def write(name, folder, *prompts):
        lines = [
            {"type": "user", "sessionId": name, "cwd": str(cwd), "message": {"content": text}}
            | {"parentUuid": None, "timestamp": f"2025-01-02T10:0{n}:00Z"}
            for n, (text, cwd) in enumerate(zip(prompts, [folder, tmp_path], strict=False))
        ]
        (tmp_path / "logs" / f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))

    (tmp_path / "logs").mkdir()
    session(shop, "Never push straight to main.")
    write("s0", shop, "Never push straight to main.")
    write("a", shop / "src", "Please keep your answers short.", "Always use pnpm.")
    write("b", tmp_path / "gone", "Always use yarn.")
    assert bank.import_file(tmp_path / "logs", "ana").added == 3
    assert bank.import_file(tmp_path / "logs", "ana").added == 0
    here, gone = orders(session(shop).start()), orders(session(tmp_path / "gone").start())
    assert [word in here for word in ("pnpm", "short", "yarn")] == [True, True, False]
    assert [word in gone for word in ("pnpm", "short", "yarn")] == [False, True, True]


@pytest.mark.parametrize("way", ["by description", "by id"])
def test_what_the_person_forgets_outside_leaves_a_projects_replies(session, ana, shop, way):
    (told := session(shop, "Always use pnpm.")).prompt("I'm allergic to peanuts.")
    told.reply("Noted: you are allergic to peanuts.")
    if way == "by id":
        ana.forget(ana.memories()[0].id)
    else:
        ana.forget_about("my peanut allergy")
    left = " ".join(each.text for each in in_project(ana, shop).memories())
    assert "peanut" not in left and "pnpm" in left


@pytest.mark.parametrize("before", [[], ["I'm pregnant."]])
@pytest.mark.parametrize("plea", ["Please forget that.", "Please forget I said that."])
def test_a_message_may_take_back_its_own_words(session, ana, shop, before, plea):
    now = session(shop, *before, "I live in Lisbon.")
    assert "Done" in now.prompt(f"I'm pregnant. {plea}")
    now.reply("I will not keep that you are pregnant.")
    left = " ".join(e.text for each in (ana, in_project(ana, shop)) for e in each.memories())
    assert "pregnant" not in left and "Lisbon" in left


def test_a_new_project_takes_its_first_convention(session, ana, shop):
    session(shop, "We use Vitest.")
    assert [each.topic for each in in_project(ana, shop).profile()] == ["convention"]
    assert not ana.profile()


def test_a_project_is_given_all_of_the_persons_entries_that_fit(ana, shop):
    tastes = "sushi", "curry", "ramen", "olives", "mangoes", "dumplings", "tacos", "falafel"
    ana.add_notes(Note(f"I love {each}.") for each in tastes)
    own, here = (
        {item.text for item in each.context("plan a party menu", reinforce=False).items}
        for each in (ana, in_project(ana, shop))
    )
    assert own == here != set()


def test_outcomes_pass_through_the_queue_to_the_next_session(session, shop, blog):
    error = "The build fails with npm ERR! ERESOLVE unable to resolve dependency tree"
    now = session(shop)
    for prompt, reply in (
        (error, "Clear the npm cache with npm cache clean --force."),
        ("Still broken.", "Pin react to 18 in package.json."),
        ("That worked, thanks!", "Glad to hear it."),
    ):
        now.prompt(prompt)
        now.reply(reply)
    start = session(shop).start()
    assert "(worked) assistant: Pin" in start and "Still broken" not in start
    again = session(shop).prompt(error)
    assert again.index("(worked) assistant: Pin") < again.index("(did not work) assistant: Clear")
    assert "react" not in session(blog).prompt(error)


@pytest.mark.parametrize(
    ("message", "topic", "words"),
    [
        (
            "Drop the Printf calls. We carry speeds in metres per second.",
            "convention",
            "metres",
        ),
        ("Leave the dark mode chart colours for later, remind me.", "todo", "dark mode"),
        ("Invoices cut off long addresses. No time today, put it on the list.", "todo", "Invoices"),
    ],
)
def test_what_is_dropped_in_passing_is_kept(session, ana, shop, message, topic, words):
    session(shop, message)
    assert [(e.topic, words in e.text) for e in in_project(ana, shop).profile()] == [(topic, True)]


def test_a_convention_that_another_may_replace_stands_above_it(session, shop):
    session(shop, "deps come in via CocoaPods", "All copy lives in the string catalog.")
    session(shop, "Swift Package Manager from here on.")
    block = session(shop).prompt("The onboarding needs an animation.")
    assert block.index("CocoaPods") < block.index("Swift Package Manager")


@pytest.mark.parametrize("way", ["in another project", "outside"])
def test_a_request_to_forget_reaches_the_users_words_in_every_project(
    session, ana, shop, blog, way
):
    session(shop, "Fix the payroll test, and use my salary of 91,000 euros as the sample.")
    session(shop, "Rename the cart module.")
    if way == "outside":
        assert ana.forget_about("my salary")
    else:
        assert "Done" in session(blog).prompt("Please forget what I said about my salary.")
    left = " ".join(each.text for each in in_project(ana, shop).memories())
    assert "91,000" not in left and "cart module" in left


def test_a_request_to_forget_leaves_another_projects_rules(session, ana, shop, blog):
    session(shop, "Always use yarn.", "Rename the cart module.")
    session(blog, "Always use yarn.", "Please forget what I said about yarn.")
    assert not in_project(ana, blog).profile()
    assert not in_project(ana, shop).memories(state="withheld")


@pytest.mark.parametrize("is_inside", [True, False])
def test_a_session_is_forgotten_with_its_personal_part(session, ana, shop, is_inside):
    session(shop, "I live in Lisbon.", "Always use pnpm.")
    (in_project(ana, shop) if is_inside else ana).forget_thread("s0")
    assert not ana.memories() and not in_project(ana, shop).memories()


def test_a_chat_that_only_shares_its_name_with_a_session_stays(session, ana, shop):
    ana.add_turns([Turn("user", "I live in Lisbon.")], "s0")
    session(shop, "Always use pnpm.")
    in_project(ana, shop).forget_thread("s0")
    assert ana.profile()


def test_a_general_remark_is_a_convention_and_an_errand_or_a_trace_is_none(session, shop):
    rules = "no force unwraps in this app", "money is always integer cents"
    trace = "snapshots are red on ci\nCardTests.testDefault: Snapshot does not match reference."
    made = session(shop, *rules, "list all the files that import moment", trace)

    assert {e.text for e in made.memory.profile() if e.topic == "convention"} == {*rules}


def test_an_order_may_say_last_that_it_is_for_all_projects(session, shop, blog):
    session(shop, "Commit it. But never push without asking, that applies wherever we're working")
    session(shop, "and pls never add emoji to commits, any project, i hate it")

    assert "never push" in (shown := orders(session(blog).start())) and "emoji" in shown


def test_work_that_goes_on_is_no_failure_but_an_error_line_said_twice_is(session, shop):
    error, advice = "build: Could not parse expression with acorn", "Try running docusaurus clear."
    for exchanges in (
        [
            ("add a cart page with totals", "I added cart.tsx. Run npm run dev to see it."),
            ("add a coupon field to the cart page totals", "Added it. Try the code TEST10."),
            ("cart page looks decent", "The cart is wired up too. Open /cart to check the layout."),
        ],
        [(f"Docusaurus {error}", advice), (error, "Put the braces inside backticks in the MDX.")],
    ):
        made = session(shop)
        for prompt, reply in exchanges:
            made.prompt(prompt)
            made.reply(reply)

    assert [each.text for each in made.memory.memories() if each.kind == "failure"] == [advice]
