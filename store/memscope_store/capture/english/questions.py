"""What the words of a question ask for, beyond their synonyms. Only search reads this: it never links two facts."""

import re

from memscope_store.base.words import stem

# The word before the colon also asks for those after it, and not the other way round.
_ASKS_FOR_TEXT = """
live: home reside based
work: employer job occupation
job: occupation work
name: called
called: name
old: age
age: old
born: birthday
cost: pay paid
price: pay paid
pay: price cost salary
drive: car
pet: dog cat puppy kitten rabbit hamster parrot turtle
family: mother mum mom father dad sister brother kid son daughter wife husband
kid: son daughter
child: son daughter
sibling: sister brother
parent: mother mum mom father dad
eat: diet food vegetarian vegan allergic
food: diet eat vegetarian vegan allergic
diet: eat
book: read novel
trip: travel visit holiday vacation
travel: trip visit
day: monday tuesday wednesday thursday friday saturday sunday
weekday: monday tuesday wednesday thursday friday
currency: dollar euro pound usd eur gbp
deploy: release ship
release: deploy ship
like: love enjoy prefer
enjoy: love
prefer: favourite favorite rather
"""
ASKS_FOR = {
    stem(word): frozenset(map(stem, asked.split()))
    for word, _, asked in (line.partition(":") for line in _ASKS_FOR_TEXT.strip().splitlines())
}
# These shape a question, and its answer does not repeat them.
FRAMING = re.compile(r"\bhow (?:many|much|often)\b|\b(?:what|which) (?:kind|type|sort)s? of\b", re.IGNORECASE)
