"""The English that comparing two notes relies on."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _groups(text: str) -> list[list[str]]:
    return [group.split() for group in text.split(",")]


PREPOSITIONS = _words("of in on at for to by with as from into")
COPULAS = _words("is are be been being am get gets got")
GLUE = (
    PREPOSITIONS
    | COPULAS
    | _words(
        """a an the do does has have we our it its that there and per every each now will please
        just fyi reminder btw currently go goes going receive receives"""
    )
)
"""Words that a restatement may add or leave out."""

NEGATIONS = _words("not no never none nobody nothing neither nor non dont doesnt")

PHRASES = {
    "no longer": "not",
    "no more than": "maximum",
    "no later than": "by",
    "no more": "not",
    "any more": "",
    "anymore": "",
    "from now on": "now",
    "going forward": "now",
    "these days": "now",
    "rather than": "instead of",
    "would rather": "prefers",
    "took over": "now",
    "taken over": "now",
    "taking over": "now",
    "takes over": "now",
    "time off": "leave",
    "time-off": "leave",
    "off-site": "offsite",
    "in-house": "internal",
    "as a reminder": "",
    "heads up": "",
    "out of scope": "not included",
    "business day": "working day",
    "business days": "working days",
    "pull requests": "PR",
    "prs": "PR",
    "pull request": "PR",
    "front end": "frontend",
    "back end": "backend",
    "stand-up": "standup",
    "by hand": "manually",
    "off limits": "forbidden",
    "carried out": "done",
    "at least": "minimum",
    "at most": "maximum",
    "is required to": "must",
    "are required to": "must",
    "is not allowed to": "can not",
    "are not allowed to": "can not",
    "is allowed to": "can",
    "are allowed to": "can",
    "within": "in",
    "using": "in",
    "have access to": "access",
    "has access to": "access",
    "must have": "needs",
    "go out": "are sent",
    "goes out": "is sent",
    "go with": "use",
    "going with": "use",
    "went with": "use",
    "we chose": "we use",
    "we picked": "we use",
    "belongs to": "is owned by",
    "belong to": "are owned by",
    "would like": "wants",
    "point of contact": "contact",
    "go live": "launch",
    "sign off": "approve",
    "has to": "must",
    "have to": "must",
    "needs to": "must",
    "need to": "must",
    "responsible for": "owns",
    "in charge of": "owns",
    "looks after": "owns",
    "takes place": "is",
    "take place": "are",
    "taking place": "",
    "free of charge": "free",
    "kicks off": "starts",
    "kick-off": "kickoff",
    "go-live": "launch",
    "goes live": "launches",
    "signs off": "approves",
    "signed off": "approved",
    "time out": "timeout",
    "sign-off": "approval",
    "in person": "onsite",
    "on-site": "onsite",
    "per cent": "%",
    "once a": "every",
    "every other": "every 2",
    "fortnightly": "every 2 weeks",
    "a fortnight": "2 weeks",
    "every fortnight": "every 2 weeks",
    "half an hour": "30 minutes",
}

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty"""
_TENS = "thirty forty fifty sixty seventy eighty ninety hundred"
NUMBERS = {
    **{word: str(n) for n, word in enumerate(_ONES.split())},
    **{word: str(n * 10) for n, word in enumerate(_TENS.split(), 3)},
    **{word: str(n) for n, word in enumerate(("first", "second", "third", "fourth"), 1)},
    "twice": "2",
    "single": "1",
}

MEASURES = {
    "time": _groups(
        """seconds secs, ms milliseconds, minute minutes mins, hour hours hourly hrs hr,
        day days daily, night nights nightly, week weeks weekly, month months monthly,
        quarter quarters quarterly, year years yearly annual annually"""
    ),
    "money": _groups("$ dollar dollars, € euro euros eur, £ gbp, usd"),
    "part of day": _groups("morning mornings, afternoon afternoons, evening evenings"),
    "share": _groups("% percent"),
    "data": _groups("kb, mb, gb, tb"),
    "length": _groups("mm, cm, km, miles"),
}
MINUTES = {"minute": 1, "hour": 60, "day": 1_440, "week": 10_080}
MINUTES |= {"month": 43_800, "quarter": 131_400, "year": 525_600}
UNITS = {word: unit[0] for units in MEASURES.values() for unit in units for word in unit}

SYNONYMS = _groups(
    """need require must necessary mandatory compulsory, keep kept retain retention store, send
    sent, pay paid payment, hold held, write written, use used uses using, start begin, allow
    permit, own owner responsibility, approve approval, maximum max, minimum min, buy bought,
    production prod, repository repo, database db, run ran, choose chose chosen, make made, build
    built, take took taken, give gave given, freeze frozen, deploy deployment, lead led, development
    dev, website site, under below, over above, fiscal financial, documentation docs, application
    app, meet met, sell sold, stay remain, renew renewal, prefer preference, track tracker, limit
    cap, end finish expire, staff employee, holiday vacation, due deadline, invoice bill, review
    reviewer, delete deletion, happen occur"""
)

LIGHT_VERBS = _words("happen hold schedule done handle use run last cost take charge")
"""Verbs that only join a subject to what is said of it, as "is" does."""

IMPLIED = {
    "date": _words("date"),
    "clock": _words("time start"),
    "time": _words("long period length"),
    "money": _words("price amount"),
    "due invoices": _words("payment"),
}
"""Words that add nothing to a statement which has these measures or words in it."""

RELATED = _groups(
    """answer reply respond response, launch release ship publish, own manage manager lead run
    handle maintain cover responsibility head chair oversee, send sent deliver issue share post
    email submit file, keep store retain hold archive save delete live, start begin open kickoff,
    end close finish due completion complete, pay bill charge cost price fee rate wage salary
    reimburse spend worth, allowance budget stipend, build write implement develop, book order buy
    purchase supplier vendor provider, meet meeting call sync session, staff team member people
    everyone engineer developer person, customer client user subscriber, hire starter joiner, limit
    maximum restrict threshold, approve sign authorise permission, review check audit critique crit,
    holiday leave pto, allow let entitle, offer provide give include part, contract agreement
    engagement commit, contact reach talk, want prefer like ask request, guideline guide standard
    policy, project job work, ticket issue bug, host serve, refresh reset wipe rebuild replace, rota
    rotation shift, discount save off, notice advance ahead, retro retrospective, retreat offsite,
    trial try, shutdown close, report update, call name rename, remote home abroad, track log
    record, support help helpdesk, office studio, photo photography image, font typeface, document
    page"""
)
"""Words near enough to name one subject, though not to make one statement."""

OPPOSITES = _groups(
    """only anyone, only everyone, only all, only any, before after, include exclude, inclusive
    exclusive, enable disable, allow forbid, allow ban, allow prohibit, allow block, require
    optional, mandatory optional, must optional, compulsory optional, public private, minimum
    maximum, over under, more less, more fewer, accept reject, approve reject, accept decline,
    remote onsite, offsite onsite, outsourced internal, manually automated, manual automated, show
    hide, shown hidden, remotely onsite, manual automatic, manually automatically, free paid, free
    charge, increase decrease, true false, always sometimes, open closed, start end, internal
    external, light dark, hourly fixed, left right, first last, can must, may must, keep delete,
    formal casual"""
)

ENDINGS = _words(
    """stop drop cancel ban forbid forbidden prohibit discontinue retire scrap skip refuse decline
    optional remove exempt waive avoid abolish unable without against"""
)
"""Words that deny what follows, as "not" does."""

FILLER = _words(
    """who which where when done provide deal move change switch push raise lower increase decrease
    reduce cut extend shorten bump update instead replace reschedule postpone delay up down back new
    actually agree decide take over become effective longer revise run last long happen hold set
    keep use choose pick must should can may need all any always only still also this was were after
    out us they their them i my you so but until within than about around again today next current
    go went give make stay remain cost price charge date time schedule due total fix cap limit allow
    default standard usual more provider tool platform system environment threshold rate policy
    process live migrate through via period length amount ok team everyone anyone ever"""
)
"""Words that announce or carry a value and say little of what it is the value of."""

NEWS = _words(
    """now instead moved moving switched switching changed changing migrated migrating replaced
    replacing replaces relocated rescheduled updated henceforth"""
)

SOLE_ROLES = _words(
    """own lead manage manager handle maintain maintainer approve approver contact head chair
    director provider supplier vendor default primary main cover officer editor assign"""
)
"""Roles with one holder at a time, so that a second name contests the first."""

MANY = _words(
    """support speak offer accept include like know attend integrate sell available allergic"""
)
"""Words that can be true of many things at once, so that a second one is no conflict."""

VERBS = _words(
    """is are was were will must should can may has have does do go goes get gets use uses need
    needs require requires prefer prefers want wants costs runs starts ends lasts takes pays ships
    happens stays opens closes expires renews reports works lives meets owns leads manages handles
    approves maintains moved moves likes we i"""
)
"""Words that show where a statement's subject has ended."""
