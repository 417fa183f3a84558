"""The small words."""

from memscope_store.capture.english.lists import forms

FIRST_PERSON = forms("i we")
SUBJECT_PRONOUNS = FIRST_PERSON | forms("you he she it they")
# These stand for something that was named before.
POINTING_BACK = forms("it that them they she he")
POINTERS = forms("that this these those there here")
SPEAKERS_OWN = forms("i we me us my our mine ours myself ourselves")
LISTENERS_OWN = forms("you your yours yourself")
THEIRS = forms("his her their its")
PRONOUNS = SUBJECT_PRONOUNS | POINTERS | forms("them us me him her mine ours everything")
ANYONE = forms("nothing something anything everything nobody someone somebody anyone anybody everyone everybody one")
INDEFINITE = forms("a an some any")
DETERMINERS = INDEFINITE | THEIRS | forms("the my our your this that these those all each every both")
BE = forms("am is are was were be been being")
WAS = forms("was were")
UNREAL = forms("would could might may")
MODALS = UNREAL | forms("will shall must should can")
AUXILIARIES = BE | MODALS | forms("has have had having do does did")
NEGATIONS = forms("not never")
PREPOSITIONS = forms(
    "in on at to into onto from for as with without by via through of under over about after before until since during "
    "near behind between within across against per inside outside around off out till called named than versus "
    "favouring besides among like"
)
PARTICLES = forms("up down back away forward together along ahead")
CONDITIONS = forms("if unless whenever when once")
CONJUNCTIONS = CONDITIONS | forms("and but so because since although though while whereas which who then yet um uh")
QUESTION_WORDS = forms("what why how when where who whom whose which")
FUNCTION_WORDS = frozenset().union(
    *(SUBJECT_PRONOUNS, POINTERS, SPEAKERS_OWN, LISTENERS_OWN, ANYONE, DETERMINERS, AUXILIARIES, NEGATIONS),
    *(PREPOSITIONS, PARTICLES, CONJUNCTIONS, QUESTION_WORDS),
    forms("'s no or nor them him hers theirs more most less much many very own other others same such else ever too"),
    forms("itself themselves himself herself whatever either neither few several"),
)

# As people type them.
SPELT_OUT = {
    "n't": "not", "ca": "can", "wo": "will", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would",
    "dont": "do not", "doesnt": "does not", "didnt": "did not", "isnt": "is not", "arent": "are not",
    "wasnt": "was not", "havent": "have not", "hasnt": "has not", "cant": "can not", "cannot": "can not",
    "wont": "will not", "im": "i am", "ive": "i have", "weve": "we have", "theyre": "they are", "youre": "you are",
    "thats": "that is", "theres": "there is", "whats": "what is", "shes": "she is", "hes": "he is", "lets": "let us",
    "gonna": "going to", "wanna": "want to", "gotta": "have to", "u": "you", "ur": "your", "pls": "please",
    "plz": "please", "thx": "thanks", "thru": "through", "cos": "because", "coz": "because", "cuz": "because",
    "bc": "because", "w": "with", "abt": "about", "tmrw": "tomorrow", "em": "them", "&": "and", "->": "→", "wk": "week",
    "versus": "against", "vs": "against",
}  # fmt: skip
