"""Families of words that do the same job, so that an example of one teaches the others.

None decides anything alone: training gives each family, and each pair of families, its weight.
"""

_FAMILIES = {
    "settled": """decided, decision, agreed, settled, resolved, confirmed, approved, signed off,
        concluded, outcome, consensus, chose, chosen, picked, opted, voted, final, locked, locking,
        official, officially, going with, go with, went with, sticking with, staying with, verdict,
        ratified, adopted, carries, landed on, green light, rejected, call is, accepted""",
    "change": """dropping, switching, moving, retiring, keeping, standardising, standardizing,
        replacing, replaces, adopting, killing, ending, stopping, sunsetting, discontinuing,
        migrating, raising, cutting, becomes, moves, stays, stay, remains, instead, rather than,
        we're not, we won't, we will, we'll, retired, scrapped, taking over, took over, goes up""",
    "henceforth": """from now, going forward, from here, no more, no longer, permanently, effective,
        starting, as of, for good, in future, onwards, all new, any new, all future, from next""",
    "universal": """always, never, every, each, all, any, anything, everything, everyone, anyone,
        whenever, nobody, nothing, only, ever, no exceptions, everywhere, by default, without""",
    "duty": """must, required, requires, require, mandatory, has to, have to, needs, need a,
        allowed, can't, cannot, may not, go through, goes through, go to, goes to, forbidden""",
    "rule": """policy, rule, convention, standard, contract, contractually, sla, terms, agreement,
        approval, sign off, signs off, approve, approves, licence, license, legal, notice,
        guidelines, compliance, permission, source of, process""",
    "limit": """max, maximum, minimum, limit, limited, cap, capped, at least, at most, within,
        up to, under, over, above, per, budget, rate, fee, costs, threshold""",
    "owner": """owns, owner, owned, responsible, in charge, contact, handles, maintains, manages,
        leads, looks after, runs, maintainer, manager, lead, chair, approver, belongs""",
    "taste": """prefer, prefers, preferred, preference, likes, hates, dislikes, wants, insists,
        expects, i'd rather, would rather, much rather, i like, won't, doesn't, i don't""",
    "period": """daily, weekly, monthly, quarterly, annually, annual, yearly, nightly, a month,
        a year, a week, days, weeks, months, years, quarter, mondays, tuesdays, wednesdays,
        thursdays, fridays, weekends, weekdays, renews, mornings, afternoons""",
    "calendar": """january, february, march, april, june, july, august, september, october,
        november, december, q1, q2, q3, q4, spring, summer, autumn, winter, next year""",
    "weekday": "monday, tuesday, wednesday, thursday, friday, saturday, sunday",
    "asking": """who, what, when, why, how, which, whether, do we, are we, did we, can we, have we,
        is it, is there, does anyone""",
    "denial": "not, no, never, nothing, don't, can't, couldn't, haven't, hasn't, isn't, almost",
    "meeting": """call, meeting, room, chat, discussion, talk, meet, agenda, slides, notes, draft,
        feedback, comments, reschedule""",
    "notice": "fyi, reminder, heads up, note, psa, for reference, the record, remember, you know",
    "we": "we, our, we're, we've, we'll, us",
    "i": "i, i'm, i've, my, i'd, me",
    "you": "you, your, you're, you'll, you'd, u",
    "errand": """i'll, i will, let me, i'm going, i am, i can, will do, will try, working on,
        looking, trying, try, checking, sending, can you, could you, can someone, take a""",
    "hedge": """maybe, might, perhaps, probably, possibly, think, guess, believe, reckon, seems,
        seem, looks like, not sure, imo, imho, afaik, apparently, suspect, leaning, wonder,
        wondering, hope, hopefully, feel, feels, assume, my view, opinion, supposedly, heard,
        tempted, tbh, personally, thinking, considering""",
    "proposal": """should, could, would, propose, proposal, proposed, suggest, suggestion, idea,
        how about, what if, what about, option, options, thoughts, suppose, imagine, ought, vote""",
    "open": """not yet, yet, tbd, tbc, pending, undecided, to decide, draft, still, waiting,
        haven't, hasn't, discuss, under review, we'll see, revisit, depends, unless, if""",
    "today": """today, today's, tonight, tomorrow, tomorrow's, yesterday, this morning,
        this afternoon, this evening, this week, this weekend, right now, for now, the moment,
        currently, min, mins, a bit, an hour, later, last night, this once, this time, this one,
        asap, eod, shortly, soon, just, again, last week, next week""",
    "past": "was, were, had, did, used to, didn't, wasn't, ago, got, back when, last job",
    "trouble": """error, errors, failing, failed, fails, broken, broke, bug, crash, down, stuck,
        fix, fixed, issue, problem, logs, timeout, flaky, restart, merged, pushed, deployed""",
    "social": """lunch, pizza, coffee, tea, beer, drinks, pub, cake, dinner, snacks, donuts, party,
        birthday, tacos, sushi, burritos, breakfast, biscuits, dog, cat, weather, movie, gym,
        playlist, sandwich, ramen, karaoke, food, restaurant, wine, plant""",
    "joke": """lol, lmao, haha, hahaha, jk, joy, upside_down_face, sweat_smile, laughing, rofl,
        wink, smile, obviously, hereby, apparently, sigh, ugh, 😂, 🙃, 😅, 🤣, 😉, 🙄""",
    "polite": "thanks, thank, thx, ty, sorry, hi, hello, hey, welcome, congrats, cheers",
    "pointer": "this, that, it, it's, that's, these, those, here, there, there's",
    "reason": "because, since, so, otherwise, due to",
    "assent": """+1, agreed, agree, sounds good, makes sense, works for, yes, yep, yeah, ok, okay,
        alright, fine, seconded, 👍, lgtm, perfect, great, good call, same, fair""",
    "noted": """noted, good to, got it, understood, will update, i'll update, updating, pinned,
        pinning, til, didn't know, will add, i'll add, i'll tell, i'll let, adding, ack""",
}

_IN_OTHER_LANGUAGES = {
    "settled": """besloten, besluit, afgesproken, afspraak, akkoord, bevestigd, gekozen, kiest,
        definitief, getekend, goedgekeurd, beschlossen, entschieden, vereinbart, bestätigt,
        unterschrieben, freigegeben, décidé, décision, convenu, validé, choisi, signé, confirmé,
        decidido, decidimos, acordado, elegido, firmado, confirmado, aprobado""",
    "change": """wordt, gaat naar, stoppen, verlengd, verhuisd, neemt, blijft,
        plaats van, übernimmt, wechseln, gestrichen, statt, bleibt, verlängert, passe, passent,
        devient, arrête, abandonne, remplace, reprend, pasa, pasamos, dejamos, cambia, sube""",
    "henceforth": """voortaan, vanaf, niet meer, ab sofort, ab jetzt, künftig, nicht mehr,
        désormais, dorénavant, partir, en adelante, ya no""",
    "universal": """altijd, nooit, elke, alle, alles, alleen, iedereen, immer, nie, jede, jeden,
        nur, toujours, jamais, chaque, tous, tout, seul, seule, siempre, nunca, cada, todo, solo""",
    "duty": """moet, moeten, mag, mogen, verplicht, muss, müssen, darf, dürfen, doit, doivent,
        obligatoire, interdit, debe, deben, tiene que, hay que, prohibido""",
    "rule": "beleid, regel, opzegtermijn, vertrag, frist, contrat, préavis, règle, contrato, norma",
    "limit": """maximaal, minimaal, binnen, tarief, uurtarief, prijs, höchstens, mindestens,
        tagessatz, stundensatz, preis, tarif, forfait, prix, máximo, tarifa, precio, presupuesto""",
    "owner": """contactpersoon, aanspreekpunt, verantwoordelijk, projectleider, ansprechpartner,
        ansprechpartnerin, zuständig, leitet, responsable, interlocuteur, contacto, lleva""",
    "taste": "wil, willen, liever, voorkeur, möchte, lieber, préfère, veut, prefiere, quiere",
    "period": """maand, maanden, kwartaal, jaar, dagen, werkdagen, wekelijks, monat, monate, jahr,
        tage, monatlich, mois, jours, ans, mes, meses, días, año, semanal""",
    "calendar": """januari, februari, maart, mei, juni, juli, augustus, oktober, januar, februar,
        märz, mai, dezember, janvier, février, mars, avril, juin, juillet, août, septembre, octobre,
        novembre, décembre, enero, febrero, marzo, abril, mayo, junio, julio, agosto, septiembre,
        octubre, noviembre, diciembre""",
    "weekday": """maandag, dinsdag, woensdag, donderdag, vrijdag, montag, dienstag, mittwoch,
        donnerstag, freitag, lundi, mardi, mercredi, jeudi, vendredi, lunes, martes, miércoles,
        jueves, viernes""",
    "denial": "niet, geen, niks, nicht, kein, keine, pas, rien, nada",
    "we": "wij, onze, ons, wir, unser, unsere, nous, notre, nuestro, nuestra, hemos",
    "i": "ik, mijn, ich, mein, je vais, j'ai, je suis, yo, voy",
    "hedge": """misschien, denk, volgens mij, twijfelen, vielleicht, glaube, eventuell, überlegen,
        peut être, crois, pense, quizá, quizás, igual, creo""",
    "proposal": "zullen we, zou, voorstel, sollen, sollten, vorschlag, pourrait, podríamos, y si",
    "today": """vandaag, morgen, straks, gisteren, vanmiddag, vanavond, heute, gleich, gestern,
        aujourd'hui, demain, hier soir, hoy, mañana, ayer, luego""",
    "polite": "dank, bedankt, hoi, goeiemorgen, danke, hallo, moin, merci, salut, gracias, hola",
}
"""Dutch, German, French and Spanish."""

FAMILY_OF: dict[str, list[str]] = {}
"""The families of each word or pair of words."""
for _family, _phrases in (*_FAMILIES.items(), *_IN_OTHER_LANGUAGES.items()):
    for _phrase in _phrases.split(","):
        FAMILY_OF.setdefault(_phrase.strip(), []).append(_family)

WEIGHING = (
    r"(?:(?:\b(?:am|is|are|been)|'m|'re|'s)(?: \w+ly| also| still| now)?"
    r" (?:evaluating|considering|contemplating|exploring|investigating|assessing|weighing|debating"
    r"|discussing|mulling|toying|leaning|hoping|thinking (?:of|about)|looking (?:at|into))"
    r"|\b(?:we might|overwe(?:eg|egt|gen)|denken erover|(?:erwäg|überleg)(?:e|t|en)"
    r"|envisage(?:ons|nt)?|est(?:oy|á|amos|án) (?:evaluando|considerando|valorando|pensando en)))\b"
)
"""A pattern for the words that open something still being weighed, such as "we're considering"."""

GRAMMAR = frozenset(
    """a an the this that these those it its it's i i'm i'll we we're we'll we've our you your they
    their he she his her my me us is are was were be been has have had do does don't doesn't did
    will won't would can can't could should must may might not no and or but so if then when
    because of to in on at by for from with as than only all any every always never now just
    there what which who how let's please get gets go goes need needs ? ! : , .""".split()
)
"""Words that keep their place in a sentence's outline. The others are reduced to their shape."""
