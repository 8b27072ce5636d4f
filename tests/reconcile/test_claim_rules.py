import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.ranking.beliefs import Beliefs
from benchmarks.reconcile import Pair, judge
from tests.support.extraction import NOW, claims, extractor
from trodden.reconcile.claims import lookup_keys, reconcile
from trodden.reconcile.records import Known, Retirement

MARCH = datetime(2026, 3, 1, tzinfo=UTC)


def day(number):
    return NOW + timedelta(days=number)


def told(*turns):
    """A turn is its text, or its text and its fields. Each comes a day after the last unless it has its own time."""
    beliefs = Beliefs(day(len(turns)))
    for number, said in enumerate(turns):
        text, fields = (said, {}) if isinstance(said, str) else said
        for claim in claims(text, **{"occurred_at": day(number)} | fields):
            beliefs.tell(claim)
    return [held.known for held in beliefs.claims.values() if held.stance.kind not in ("event", "commitment")]


def statuses(*turns):
    return [(claim.value, claim.status) for claim in told(*turns)]


def fact(number, text, **fields):
    return Known(id=str(number), text=text, occurred_at=day(number), **fields)


def york(number=0, **fields):
    return fact(number, "Lives in York.", subject="user", attribute="residence", value="York", **fields)


def lisbon(number=1, **fields):
    return fact(number, "Lives in Lisbon.", subject="user", attribute="residence", value="Lisbon", **fields)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("I like figs.", "I like plums."),
        ("I have a dog.", "I have a cat."),
        ("I have a dog.", "I have a cat now"),
        ("My sister lives in Leeds.", "I live in York."),
        ("I bake sourdough on Sundays.", "I play chess on Sundays."),
        ("Locker 214 is mine.", "Locker 215 is Ana's."),
        ("My brother Tom lives in Leeds.", "My boss Tom lives in Bath."),
        ("I live in York", "I live in England"),
        ("I live in York", "I'm in Paris this week"),
        ("I live in York", "we moved to Postgres"),
        ("I work at Acme", "I also work at a bar on weekends"),
        ("I work at Acme", "I left work early"),
        ("I like coffee", "I gave up coffee"),
        ("I drink coffee", "I don't drink coffee after 3pm"),
        ("I drink coffee", "I'm not drinking coffee this week"),
        ("I have a coffee table", "quit coffee"),
        ("I have two dogs", "my dog died"),
        ("I have an iPhone", "I bought my mum a Samsung"),
        ("I have a phone", "I dropped my phone"),
        ("I use vim at home", "I use VS Code at work now"),
        ("We use Postgres", "we use Redis now"),
        ("The meeting is on Friday", "the meeting is in room 4"),
        ("I wake up at 6", "I wake up at 9 on weekends"),
        ("My dentist is Dr Hale", "my dentist is Irish"),
        ("I smoke", "I'm going to quit smoking"),
        ("I work at Northwind", "I joined Toastmasters"),
        ("I work at Northwind", "I joined Twitter"),
        ("I work at Northwind", "I work for Sarah"),
        ("I'm working on the billing migration", "Working on my fitness now"),
        ("I have a Netflix subscription", "netflix cancelled my favourite show"),
        ("My daughter goes to Oakfield Primary", "my daughter goes to Brownies now"),
        ("I get my groceries from Ocado", "I get my books from Waterstones these days"),
        ("I wear glasses", "I lost my glasses again"),
        ("I work four days a week", "I run three days a week now"),
        ("I see my therapist on Wednesdays", "I see my mum on Mondays now"),
        ("The docs are hosted on Netlify", "the docs are written in Markdown now"),
        ("The app supports French", "the app supports German now"),
        ("Our API uses OAuth", "our API uses pagination now"),
        ("The party is at my place", "the party's at 8 now"),
        ("I'm on the Pro plan", "I'm on a meal plan now"),
        ("I run with Ana", "I run in Hyde Park now"),
        ("I use Bear for my notes", "I use Things for my todos now"),
        ("My car insurance is with Aviva", "my car is with Kwikfit now"),
        ("I'm saving for a car", "I sold my car"),
        ("I'm training for a marathon", "I ran a half marathon"),
        ("I commute by bike", "I sold my old bike"),
        ("I live with my wife", "my neighbour moved in"),
        ("Standup is at 9:30", "standup is over"),
        ("The beta ends on 30 April", "beta now starts 15 March"),
        ("The frontend is in React", "the frontend is in review now"),
        ("I go to yoga on Mondays", "yoga was cancelled this Monday"),
    ],
)
def test_a_compatible_fact_is_kept(first, second):
    assert judge(extractor(), Pair(first, second, "compatible", "")) == "kept"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("I live in York", "I live in New York"),
        ("I live in Austin", "just moved to denver"),
        ("i work at acme", "quit acme, at globex now"),
        ("i work at stripe", "got laid off"),
        ("I use vim", "switched to helix"),
        ("I use Foo for invoices", "I use Quux for invoices now"),
        ("We deploy on Tuesdays", "The deploy day is now Thursday"),
        ("Standup is at 9:30", "standup moved to 10"),
        ("I pay $900 in rent", "my rent is $1,000 now"),
        ("I have two kids", "we have three kids"),
        ("I drive a Honda Civic", "sold the car"),
        ("I have a cat called Milo", "Milo passed away last week"),
        ("I love sushi", "can't stand sushi anymore"),
        ("I don't have a car", "bought a car!"),
        ("I smoke", "I used to smoke"),
        ("I'm vegetarian", "started eating meat again"),
        ("Ines is the tech lead.", "Farid is the tech lead now"),
        ("My doctor is Dr Lee", "I changed doctors"),
        ("Short replies, please", "I prefer detailed answers"),
        ("To release: tag it, then build.", "To release: build, sign it, then tag it."),
        ("I use Bear for my notes", "these days I keep my notes in Craft"),
        ("Our logs go to Splunk", "we send logs to Loki now"),
        ("We use REST for the public API", "the public API is GraphQL now"),
        ("I take 50mg of sertraline", "my sertraline dose went up to 100mg"),
        ("My rent is 1200 a month", "landlord put the rent up to 1350"),
        ("I drink two coffees a day", "cut down to one coffee a day"),
        ("We meet in room 4B", "we're meeting in room 2A from now on"),
        ("book club meets at Jo's", "book club is at the library now"),
        ("I take the Northern line to work", "I cycle to work now"),
        ("We use Datadog for monitoring", "we ended up going with Honeycomb for monitoring"),
        ("I use a standing desk", "went back to a normal desk"),
        ("my favourite band is Radiohead", "my favourite band these days is Wilco"),
        ("I work at Initech", "I joined Globex as a data analyst"),
        ("My daughter goes to Oakfield Primary", "my daughter started at Riverside Academy"),
        ("The retro is run by Sam", "Jo runs the retro now"),
        ("Kai owns the payments service", "Noor took over the payments service"),
        ("the team lead is Omar", "Bea replaced Omar as team lead"),
        ("I live alone", "my boyfriend moved in"),
        ("our auth is handled by Auth0", "we ripped out Auth0"),
        ("I play bass in a band", "the band split up"),
        ("I have a broken arm", "my arm has healed"),
        ("I have braces", "got my braces off today!"),
        ("I have an allotment", "gave the allotment up"),
        ("I take metformin", "my doctor took me off metformin"),
        ("I have a gym membership", "I didn't renew my gym membership"),
        ("I volunteer at the food bank", "had to stop volunteering"),
        ("I volunteer at the shelter", "I don't volunteer there anymore"),
        ("I'm training for a marathon", "not doing the marathon after all"),
        ("I use Feedly for RSS", "I read RSS in Reeder these days"),
        ("My physio is on Tuesdays", "physio's been changed to Thursdays"),
        ("I'm doing a masters at UCL", "I finished my masters"),
        ("I do Pilates twice a week", "I do Pilates three times a week now"),
        ("I'm studying for the CPA exam", "I passed the CPA exam"),
        ("My hairdresser is Kim", "I go to a different hairdresser now"),
        ("I'm a member of the rowing club", "left the rowing club"),
        ("I work at Nimbus", "last day at Nimbus was friday"),
        ("I'm looking for a job", "I found a job!"),
        ("I'm on maternity leave", "back at work as of monday"),
    ],
)
def test_a_contradicted_fact_is_retired(first, second):
    assert judge(extractor(), Pair(first, second, "update", "")) == "retired"


def test_a_new_dentist_supersedes_the_old():
    found = statuses("My dentist is Dr Hale.", "My dentist is now Dr Vance.")
    assert found == [("Dr Hale", "superseded"), ("Dr Vance", "active")]


def test_a_new_employer_is_a_state_and_not_only_an_event():
    found = told("I work at Northwind.", "I've left Northwind. I'm at Contoso now.")
    current = [(claim.attribute, claim.value) for claim in found if claim.status == "active" and not claim.negated]
    assert current == [("employer", "Contoso")]


def test_a_job_that_starts_in_march_ends_the_old_one_then():
    old, new = told("I work at Northwind.", "I start at Contoso in March.", "I work at Northwind.")
    assert (old.status, old.valid_until) == ("active", MARCH)
    assert (new.status, new.valid_from, new.valid_until) == ("active", MARCH, None)


def test_the_present_job_told_after_the_next_holds_until_it_starts():
    new, old = told("I start at Contoso in March.", "I work at Northwind.")
    assert (old.status, old.valid_until, new.status, new.valid_until) == ("active", MARCH, "active", None)


def test_no_longer_is_stored_and_current():
    old, new = told("I enjoy jogging.", "I no longer enjoy jogging.")
    assert (old.status, new.status, new.negated) == ("superseded", "active", True)


def test_used_to_is_history_and_leaves_the_present_alone():
    assert statuses("I live in York.", "I used to live in Hull.") == [("York", "active"), ("Hull", "superseded")]


def test_moving_back_makes_the_first_place_current_again():
    found = statuses("I live in York.", "I moved to Leeds.", "I live in York.")
    assert found == [("York", "superseded"), ("Leeds", "superseded"), ("York", "active")]


def test_an_older_turn_imported_later_does_not_win():
    present, past = told("I live in York.", ("I moved to Leeds.", {"occurred_at": day(-300)}))
    assert (present.status, past.status, past.valid_until) == ("active", "superseded", NOW)


def test_a_move_last_month_still_ends_what_was_said_yesterday():
    old, new = told("I live in York.", "moved to berlin last month")
    assert (old.status, new.status) == ("superseded", "active")
    assert old.valid_until >= old.occurred_at


def test_a_move_from_years_ago_is_left_undecided():
    outcome = reconcile(lisbon(change="became", valid_from=day(-4000)), [york()])
    assert (outcome.status, outcome.supersedes, outcome.conflicts_with) == ("active", (), ("0",))


def test_preferences_in_two_scopes_both_hold():
    found = told(("Short replies, please", {"scope": "work"}), ("I like long replies", {"scope": "research"}))
    assert [(claim.scope, claim.status) for claim in found] == [("work", "active"), ("research", "active")]


def test_a_scoped_preference_is_an_exception_to_the_general_one():
    found = statuses("Short replies, please", ("I prefer long replies", {"scope": "research"}))
    assert [status for _, status in found] == ["active", "active"]


@pytest.mark.parametrize("origin", ["inferred", "observed"])
def test_a_weaker_source_is_proposed_and_marked_as_conflicting(origin):
    outcome = reconcile(lisbon(origin=origin), [york()])
    assert (outcome.status, outcome.conflicts_with, outcome.supersedes) == ("proposed", ("0",), ())


def test_what_the_person_said_beats_a_later_inference():
    assert [lost.id for lost in reconcile(york(0), [lisbon(5, origin="inferred")]).supersedes] == ["5"]


def test_the_same_fact_in_other_words_adds_a_source():
    assert statuses("I love figs.", "i really like figs") == [("figs", "active")]
    assert reconcile(york(1), [york(0)]).same_as == "0"
    assert reconcile(york(1, scope="work"), [york(0)]).same_as is None


def test_the_same_event_on_another_day_is_another_event():
    pills = fact(0, "The user took their pills.", kind="event")
    assert reconcile(replace(pills, id="again"), [pills]).same_as == "0"
    assert reconcile(replace(pills, id="next", occurred_at=day(1)), [pills]).same_as is None


def test_a_narrower_fact_refines_and_both_stay():
    outcome = reconcile(fact(1, "I have a black dog"), [fact(0, "I have a dog")])
    assert (outcome.refines, outcome.supersedes, outcome.why) == ("0", (), "narrows a known claim")


def test_two_jobs_with_no_word_of_change_are_marked_as_disagreeing():
    outcome = reconcile(fact(1, "I am a teacher"), [fact(0, "I am a nurse")])
    assert (outcome.status, outcome.conflicts_with, outcome.supersedes) == ("active", ("0",), ())


@pytest.mark.parametrize(
    ("attribute", "old", "new", "replaced"),
    [
        ("call_time", "after lunch", "mornings", True),
        ("call_time", "after lunch", "before lunch", True),
        ("Alarm", "7am", "7pm", True),
        ("job title", "engineer", "senior engineer", True),
        ("location", "Paris", "Germany", True),
        ("beta", "on", "off", True),
        ("城市", "青岛", "北京", True),
        ("hobby", "chess", "baking", False),
        ("allergies", "nuts", "fish", False),
        ("friend", "Ana", "Bo", False),
        ("likes", "figs", "plums", False),
    ],
)
def test_a_callers_new_value_replaces_the_old_unless_the_attribute_holds_many(attribute, old, new, replaced):
    first, second = (
        fact(number, f"{attribute}: {value}", subject="Noor", attribute=attribute, value=value, keyed=True)
        for number, value in enumerate((old, new))
    )
    assert reconcile(second, [first]).supersedes == ((Retirement("0", day(1)),) if replaced else ())
    assert reconcile(replace(second, subject="Ana"), [first]).supersedes == ()
    assert not replaced or set(lookup_keys(first)) & set(lookup_keys(second))


def test_an_account_is_on_one_plan():
    basic, pro = (
        fact(at, f"account plan: {plan}", subject="account", attribute="plan", value=plan, keyed=True)
        for at, plan in enumerate(("Basic", "Pro"))
    )
    assert set(lookup_keys(basic)) & set(lookup_keys(pro))
    assert [retired.id for retired in reconcile(pro, [basic]).supersedes] == [basic.id]


def test_a_callers_no_longer_is_read_from_the_text():
    fields = {"subject": "Noor", "attribute": "likes", "value": "figs", "keyed": True}
    outcome = reconcile(fact(1, "Noor no longer likes figs.", **fields), [fact(0, "Noor likes figs.", **fields)])
    assert (outcome.same_as, [lost.id for lost in outcome.supersedes]) == (None, ["0"])


@pytest.mark.parametrize(
    ("first", "second", "replaced"),
    [
        ("Noor lives in York.", "Noor lives in Leeds.", True),
        ("User's dentist is Dr. Hale", "User's dentist is Dr. Vance", True),
        ("Works at Acme", "No longer works at Acme", True),
        ("Noor lives in York.", "Ana lives in Leeds.", False),
        ("Noor lives in York.", "Noor might live in Leeds.", False),
        ("Noor lives in York.", "Noor will move to Leeds.", False),
        ("Noor likes figs.", "Noor likes plums.", False),
        ("Abita a Roma", "Lavora a Milano", False),
    ],
)
def test_a_fact_with_only_text_is_read_where_that_is_safe(first, second, replaced):
    assert bool(reconcile(fact(1, second), [fact(0, first)]).supersedes) == replaced


def test_a_claims_keys_are_few_and_short_and_do_not_gather_all_likes():
    keys = lookup_keys(fact(0, "x", subject="s" * 500, attribute="has", value=" ".join(f"w{n}x" for n in range(5000))))
    assert len(keys) <= 16
    assert max(map(len, keys)) <= 80
    assert set(lookup_keys(fact(0, "I like figs"))).isdisjoint(lookup_keys(fact(1, "I like plums")))


def test_reconciling_does_not_import_spacy():
    code = "import sys, trodden.reconcile.claims, trodden.extract.own_words; sys.exit('spacy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
