"""The words of each language that dates, amounts and negation are made of.

A glossary reads "english = phrase, phrase; …". Its English side is all that the rules for dates
and values know, so a new language needs an entry here and no new rule. A phrase that only looks
like a date or a negation is given a harmless meaning, as "guten Morgen" is given "morning".
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Language:
    """A language that Sayso can read. Accents and case do not matter in its words."""

    code: str
    common: str
    """Frequent words, by which the language is recognised."""
    months: str
    weekdays: str
    next_day: str
    last_day: str
    every_day: str
    """The ways to say "next Friday", "last Friday" and "on Fridays", with {} for the day."""
    glossary: str

    def __repr__(self) -> str:
        return self.code


ENGLISH = Language(
    "en",
    common="""the a an of in on at for to by with as from is are be been was were do does did has
    have had we our it its that this there and or but will would can should must you your they
    their he she i my what when who how which why all any only now just please about into than then
    these those if so yes ok up out per uses owns needs goes gets leads runs costs wants
    prefers starts ends
    pays takes handles manages approves said says agreed decided new more after before until since
    week weeks day days month months year years hour hours today tomorrow yesterday next every""",
    months="january february march april may june july august september october november december",
    weekdays="monday tuesday wednesday thursday friday saturday sunday",
    next_day="next {}",
    last_day="last {}",
    every_day="{}s",
    glossary="""
    not = not, no, never, none, nobody, nothing, neither, nor, non, without, cannot, can't, won't,
    don't, doesn't, didn't, isn't, aren't, wasn't, weren't, hasn't, haven't, hadn't, shouldn't,
    wouldn't, couldn't, mustn't, needn't, shan't, ain't, dont, doesnt, didnt, isnt, cant, wont;
    until = till, til, thru; in 2 days = the day after tomorrow, day after tomorrow;
    2 days ago = the day before yesterday, day before yesterday; last = past, previous;
    half after = half past; quarter after = quarter past; sep = sept; thousand = thousand, grand;
    million = million, mln, mn; billion = billion, bn; dozen = dozen; second = second;
    percent = per cent, pct; 2 weeks = a fortnight; 12:00 = noon, midday; 0:00 = midnight;
    latest = latest, most recent, most recently, newest, currently, current, right now, nowadays""",
)

DUTCH = Language(
    "nl",
    common="""het van in is op te dat die voor met zijn er aan ook als bij naar maar dan wij we
    ons onze ze zij ik je jij wat wie hoe waar wanneer welke wordt worden heeft hebben gaat gaan nog
    wel kan kunnen moet moeten blijft geldt kost deze dit uit over door per ja nu alle loopt
    hier geldig""",
    months="januari februari maart april mei juni juli augustus september oktober november"
    " december",
    weekdays="maandag dinsdag woensdag donderdag vrijdag zaterdag zondag",
    next_day="volgende {}, volgende week {}",
    last_day="vorige {}, afgelopen {}, vorige week {}",
    every_day="{}s, {}en",
    glossary="""
    not = niet, geen, nooit, niemand, niets, niks, nergens, noch, zonder, nee; the = de, het;
    a = een; and = en; or = of; on = op; at = om; from = van; since = sinds, vanaf;
    until = tot, tot en met, t/m, tot aan; before = vóór; after = na; between = tussen;
    during = tijdens; expires = verloopt, vervalt, eindigt, loopt af; end of = eind, einde,
    eind van, einde van; this = deze, dit, a.s., aanstaande, komende; next = volgende, volgend;
    last = vorige, vorig, afgelopen, laatste; ago = geleden; in = over; today = vandaag;
    tonight = vanavond; tomorrow = morgen; yesterday = gisteren; in 2 days = overmorgen;
    2 days ago = eergisteren; morning = goede morgen, de morgen, elke morgen; good friday = goede
    vrijdag; every = elke, elk, iedere, ieder, wekelijks, maandelijks, altijd, voortaan, meestal;
    annually = jaarlijks, elk jaar, ieder jaar; was = was, waren, had, hadden, werd, werden, gold,
    liep, duurde, bleef, geweest; second = seconde, seconden; minute = minuut, minuten;
    hour = uur, uren; day = dag, dagen, werkdagen; week = week, weken; month = maand, maanden;
    quarter = kwartaal, kwartalen; year = jaar, jaren; percent = procent; thousand = duizend;
    million = miljoen, mln; billion = miljard, mld; trillion = biljoen; dozen = dozijn;
    half = halve; half before = half; 30 minutes = een half uur, half uur; 6 months = een half jaar,
    half jaar; 0.5 million = een half miljoen, half miljoen; 1.5 = anderhalf, anderhalve;
    2.5 = tweeënhalf; double = dubbel, dubbele; mar = mrt; oct = okt; sep = sept; euro = euro's;
    postponed = uitgesteld, verschoven, verplaatst; have until = heb tot, hebt tot, heeft tot,
    hebben tot; at least = minstens, ten minste, tenminste, in ieder geval; after that = daarna,
    vervolgens; fiscal year = boekjaar; in the evening = 's avonds;
    latest = nieuwste, laatste stand, laatste besluit, meest recente, huidige,
    momenteel, op dit moment""",
)

GERMAN = Language(
    "de",
    common="""der die das den dem des ist sind wir ich sie es zu mit für auf von im in an bei nach
    auch wird werden hat haben wie wer wann welche welcher unser unsere uns aber nur noch gilt
    kostet bleibt läuft muss soll kann bitte dass aus über zum zur beim pro ja jetzt alle
    beträgt hier gültig""",
    months="januar februar märz april mai juni juli august september oktober november dezember",
    weekdays="montag dienstag mittwoch donnerstag freitag samstag sonntag",
    next_day="nächsten {}, nächster {}, nächste woche {}",
    last_day="letzten {}, letzter {}, vergangenen {}, vorigen {}",
    every_day="{}s, {}e, {}en",
    glossary="""
    not = nicht, kein, keine, keinen, keinem, keiner, keines, keins, nie, niemals, niemand, nichts,
    weder, ohne, nein, keinesfalls, keinerlei; the = der, die, das, dem, den; a = ein, eine, einen,
    einem, einer; and = und; or = oder; what = was; on = am; in = im; at = um; from = von, vom;
    since = seit, ab; until = bis, bis zum, bis zu, bis einschließlich; before = vor; after = nach;
    between = zwischen; during = während; expires = endet, verfällt; end of = ende, ende des,
    ende der; this = diese, diesen, dieser, dieses, diesem, kommenden; next = nächste, nächsten,
    nächster, nächstes; last = letzte, letzten, letzter, letztes, letztem, vorige, vorigen,
    voriges, vergangene, vergangenen, vergangenes; today = heute, heute morgen; tomorrow = morgen;
    yesterday = gestern, gestern morgen; in 2 days = übermorgen; 2 days ago = vorgestern;
    morning = guten morgen, am morgen, jeden morgen; saturday = sonnabend; january = jänner;
    march = maerz; every = jede, jeden, jedes, jeder, wöchentlich, monatlich, immer, künftig;
    annually = jährlich, jedes jahr; was = war, waren, hatte, hatten, wurde, wurden, galt, lief,
    dauerte, blieb, gewesen; second = sekunde, sekunden; minute = minute, minuten;
    hour = stunde, stunden, std; o'clock = uhr; day = tag, tage, tagen, werktage, werktagen;
    week = woche, wochen; month = monat, monate, monaten, monats; quarter = quartal, quartals;
    year = jahr, jahre, jahren, jahres; end of year = jahresende; end of month = monatsende;
    end of quarter = quartalsende; percent = prozent; thousand = tausend, tsd; million = million,
    millionen, mio; billion = milliarde, milliarden, mrd; trillion = billion, billionen;
    dozen = dutzend; half = halbe, halben, halbes; half before = halb; 1.5 = anderthalb,
    eineinhalb; 2.5 = zweieinhalb; double = doppelt; oct = okt; dec = dez; sep = sept;
    postponed = verschoben, vertagt; at least = mindestens; after that = danach, anschließend,
    dann; fiscal year = geschäftsjahr; in the evening = abends; thousand euro = t€, teur;
    latest = neueste, neuesten, neuester, aktuell, aktuelle, aktuellen, derzeit, zuletzt""",
)

FRENCH = Language(
    "fr",
    common="""le la les des du de est sont nous vous il elle ils on je pour avec dans sur par au
    aux que qui quoi quel quelle quand combien notre nos ce ça mais ont sera reste coûte doit peut
    oui tout tous toutes se son ses l d c qu avons""",
    months="janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    weekdays="lundi mardi mercredi jeudi vendredi samedi dimanche",
    next_day="{} prochain",
    last_day="{} dernier, {} passé",
    every_day="{}s, le {}, du {} au",
    glossary="""
    not = ne, n', pas, non, jamais, aucun, aucune, rien, ni, sans; the = le, la, l'; a = un, une;
    and = et; or = ou; in = en, dans; at = à; from = du; to = au; since = depuis, à partir de,
    à partir du; until = jusqu'à, jusqu'au, jusqu'en, jusque; before = avant; after = après;
    between = entre; during = pendant; expires = expire, se termine, prend fin; end of = fin,
    fin de, fin du, fin d'; this = ce, cette, cet; next week = semaine prochaine;
    next month = mois prochain; next year = année prochaine, an prochain;
    next quarter = trimestre prochain; last week = semaine dernière, semaine passée;
    last month = mois dernier, mois passé; last year = année dernière, an dernier, année passée;
    last quarter = trimestre dernier; last = dernier, dernière, derniers, dernières;
    before = il y a; today = aujourd'hui; tonight = ce soir; tomorrow = demain; yesterday = hier;
    in 2 days = après-demain; 2 days ago = avant-hier; every = chaque, tous les, toutes les,
    toujours, désormais; annually = chaque année, tous les ans; was = était, étaient, avait,
    avaient, a été, ont été, fut; second = seconde, secondes; minute = minute, minutes;
    hour = heure, heures; day = jour, jours; week = semaine, semaines; month = mois;
    quarter = trimestre; year = an, ans, année, années; percent = pour cent, pourcent;
    thousand = mille; million = million, millions; billion = milliard, milliards, md, mds;
    trillion = billion; dozen = douzaine; half = demi, demie; 1st = 1er, premier; 12:00 = midi;
    0:00 = minuit; q1 = t1; q2 = t2; q3 = t3; q4 = t4; jan = janv; feb = févr, fév; apr = avr;
    jul = juil; sep = sept.; euro = d'euros; dollar = de dollars;
    postponed = reporté, reportée, repoussé, repoussée, décalé, décalée; have until = a jusqu'à,
    a jusqu'au, avons jusqu'à, avons jusqu'au, avez jusqu'à, avez jusqu'au, ont jusqu'à,
    ont jusqu'au; at least = au moins; after that = ensuite, puis; in the evening = du soir;
    latest = dernière décision, plus récent, plus récente, actuel, actuelle,
    actuellement, en ce moment""",
)

SPANISH = Language(
    "es",
    common="""el la los las de del es son está están para con por que qué quién cuál cuándo cuánto
    cómo se su sus al lo nuestro nuestra nos pero hay tiene tenemos será sigue cuesta debe puede sí
    todo todos todas ahora más vamos hemos euros""",
    months="enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre"
    " diciembre",
    weekdays="lunes martes miércoles jueves viernes sábado domingo",
    next_day="próximo {}, {} próximo, {} que viene",
    last_day="{} pasado, pasado {}",
    every_day="los {}, los {}s, de {} a",
    glossary="""
    not = no, nunca, jamás, nadie, nada, ningún, ninguna, ninguno, ni, sin, tampoco; the = el, la;
    a = un, una; and = y; or = o; in = en, dentro de; at = a las, a la; of = de; from = del;
    to = al; since = desde, a partir de, a partir del; until = hasta; before = antes de, antes del,
    hace; after = después de, después del; between = entre; during = durante; expires = caduca,
    expira, termina, finaliza; end of = fin de, fin del, final de, final del, finales de,
    finales del; this = este, esta; next = próximo, próxima; next week = semana que viene,
    semana próxima; next month = mes que viene; next year = año que viene;
    last week = semana pasada; last month = mes pasado; last year = año pasado;
    last quarter = trimestre pasado; last = último, última, últimos, últimas; today = hoy;
    tonight = esta noche; tomorrow = mañana; yesterday = ayer; in 2 days = pasado mañana;
    2 days ago = anteayer, antes de ayer; morning = la mañana, esta mañana, cada mañana, una mañana,
    turno de mañana, mañana y tarde;
    good friday = viernes santo; every = cada, todos los, todas las, siempre; annually = cada año,
    todos los años, anualmente; was = era, eran, fue, fueron, estaba, estaban, estuvo, había, tenía;
    second = segundo, segundos; minute = minuto, minutos; hour = hora, horas; day = día, días;
    week = semana, semanas; month = mes, meses; quarter = trimestre; year = año, años;
    percent = por ciento; thousand = mil; million = millón, millones; billion = mil millones;
    trillion = billón, billones; dozen = docena; half = medio, media; double = doble;
    12:00 = mediodía; 0:00 = medianoche; q1 = t1; q2 = t2; q3 = t3; q4 = t4; jan = ene; apr = abr;
    aug = ago; dec = dic; sep = sept; september = setiembre; dollar = dólar, dólares;
    postponed = aplaza, aplazado, aplazada, pospone, pospuesto, pospuesta, retrasa; at least = al
    menos, como mínimo; have until = tengo hasta, tiene hasta, tenemos hasta, tienen hasta;
    after that = luego, después; in the evening = de la noche; in the afternoon = de la tarde;
    latest = última decisión, lo último, más reciente, actual, actualmente, ahora mismo""",
)

LANGUAGES = (ENGLISH, DUTCH, GERMAN, FRENCH, SPANISH)

OTHER_LANGUAGES = """di della delle gli che sono è abbiamo questo nostro anche fino più não nao uma
    com em os da dos até são você och att inte är på för till vi og ikke ikkje det er til af jest
    się na że dla oraz ei ja että emme bir ve için değil yok nu este și pentru nem és az není pro
    tidak yang dan untuk bukan amb els nie"""
"""Frequent words of other languages in the Latin alphabet, which must not pass for one of ours."""

OTHER_DENIALS = (
    r"\b(?:inte|icke|ej|ikke|ikkje|ekki|ingen|inga|aldrig|aldri|ei|eivät|älä|non|mai|senza|não|nem"
    r"|nu|nie|ne|nincs|nikdy|nigdy|bez|δεν|μην|όχι|не|нет|ні|без|değil|yok|tidak|bukan|jangan"
    r"|không|chưa|לא|אין|لا|لن|لم|ليس|안|못)\b"
    r"|m[ıiuü]yor|m[ae]y[ae]c[ae]k|m[ae]z\b|नहीं|ไม่|[不没沒别別勿未無无非禁않없]|ない|なく|ません|ず"
)
"""A pattern for the usual ways to say no in other languages."""
