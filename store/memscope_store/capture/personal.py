"""Whether words tell of a person's own health, address or identity. A wrong yes only keeps a fact for longer."""

import re

from memscope_store.base.patterns import lazy

_HEALTH = r"""
  allerg\w+ | anaphyla\w+ | intoleran\w+ | diagnosed | diabet\w+ | asthma\w* | epilep\w+ | co?eliac | cancer | chemo\w*
| pregnan\w+ | disease | disorder | syndrome | chronic | disabilit\w+ | wheelchair | pacemaker | transplant | dialysis
| blood[ ](?:type|group|pressure|thinners?) | (?:heart|medical|health)[ ](?:condition|failure|problems?) | cholesterol
| depression | anxiety | adhd | autis\w+ | dyslexi\w+ | bipolar | ptsd | hiv | migraines | seizures | deaf | dementia
| colou?r[- ]?blind | sober | medications? | medicines? | meds | prescri(?:bed|ption) | insulin | inhaler | epipen
| antidepressants? | pills | \d+[ ]?(?:mg|mcg) | can(?:['’]?t|not|[ ]not)[ ](?:eat|drink)
| \w{2,}(?:itis|a?emia|thyroidism) | hypertension | crohn | lupus | sclerosis | parkinson
| surgery | stroke | heart[ ]attack | injur(?:y|ed) | fractured? | concussion | therapy | physio\w* | rehab | symptoms?
| recovering[ ]from | insomnia | apno?ea | eczema | breastfeeding | ivf | tablets | injections | side[ ]effects
| (?:bad|broken|sore)[ ](?:back|knee|hip|heart|arm|leg|wrist|ankle|shoulder) | throat | rash | hives
# The endings by which medicines are named.
| \w*(?:[fp]arin|xaban|opril|[imn]ipril|olol|statin|formin|cillin|mycin|azepam|oxetine|traline|lopram|prazole|sartan
       |dipine|thyroxine|glutide|pentin|trexate|nisone|nisolone|umab|imab|profen|aspirin|lithium)
"""
_PERSON = r"""
  i[ ]?(?:['’]?m|am)(?:[ ](?:currently|now|still|also))?[ ](?:living|staying|based|called|from|\d\d[ ]years)
| (?:i|we|user)(?:[ ]\w+){0,2}[ ](?:lives?|living|resides?)[ ](?:in|at|on)
| (?:my|our|home|postal|shipping|billing|delivery|user['’]?s)(?:[ ](?:new|current|home|full|legal|first|last|e-?mail))*
  [ ](?:address|postcode|zip[ ]code|(?:phone|mobile)[ ]number)
| (?:my|user['’]?s)(?:[ ](?:new|current|full|legal|first|last))*
  [ ](?:name|surname|pronouns|birthday|nationality|passport)
| i[ ]?(?:['’]?m|am)(?:[ ]an?)?
  [ ](?:trans|transgender|non.?binary|gay|lesbian|bisexual|muslim|jewish|christian|hindu|sikh|widow\w*)
| date[ ]of[ ]birth | i[ ]was[ ]born | call[ ]me | i[ ]go[ ]by
| \d+[a-z]?[ ](?:[a-z]+[ ]){1,3}(?:road|rd|street|st|avenue|ave|lane|drive|crescent|terrace|wharf|square|boulevard|blvd)
"""
_OWN = re.compile(r"\b(?:i|me|my|im|we|our|user)\b", re.IGNORECASE)
_OF_HEALTH = lazy(rf"\b(?:{_HEALTH})\b", re.IGNORECASE | re.VERBOSE)
_OF_A_PERSON = lazy(rf"\b(?:{_PERSON})\b", re.IGNORECASE | re.VERBOSE)
_MOST_CHARACTERS = 600


def is_personal(text: str) -> bool:
    text = text[:_MOST_CHARACTERS]
    return bool(_OF_A_PERSON().search(text) or (_OWN.search(text) and _OF_HEALTH().search(text)))
