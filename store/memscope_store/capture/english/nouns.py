"""Ordinary words, by what they tell of a sentence. A word that is in no list is rare, and may be a name."""

from memscope_store.base.words import stem
from memscope_store.capture.english.kinds import concept
from memscope_store.capture.english.lists import forms


def concepts(text: str) -> frozenset[str]:
    return frozenset(concept(stem(word)) for word in text.split())


# These say what sort of value a subject takes, so "stand-up time" is "stand-up".
GENERIC = concepts(
    "time day date size count number provider tool tooling vendor supplier version value amount setting system "
    "solution platform framework library software stack choice location venue place length level period duration limit "
    "status state thing stuff slot schedule layer runner rate frequency service plan process session usual regular "
    "main cadence suite rule policy spot permanent account routine type method option new current whole entire user "
    "official final total big little"
)
# These name an attribute that has one value, so even a common noun is a real value for them.
ATTRIBUTES = concepts(
    "favourite default name title method mode language colour style format strategy policy level type size theme unit "
    "branch tool status priority role position rank tier plan model flavour breed subject topic major timezone zone "
    "algorithm convention protocol channel region room floor nickname pronoun team shell font layout venue"
)
PEOPLE = concepts(
    "sister brother mother father wife son daughter friend colleague coworker neighbour neighbor cousin aunt uncle "
    "grandma grandpa grandmother grandfather grandson granddaughter parent boyfriend girlfriend roommate flatmate "
    "niece nephew kid competitor teammate buddy mate ex"
)
# One can have several of these at once.
SEVERAL = (PEOPLE - concepts("mother father wife boyfriend girlfriend")) | concepts(
    "hobby goal interest passion skill pet sibling sponsor investor mentee student client customer dog cat allergy "
    "reviewer member dream project"
)
# "The Sentry integration" is Sentry, but "the Terraform module" is not Terraform.
WHOLES = concepts(
    "support subscription integration sdk dependency requirement contract habit app server cluster instance deployment "
    "setup job role position diet course club team gig medicine pill tablet program programme package feature build "
    "pipeline plugin card loan idea restriction promotion deal class lesson project company gear pass old last"
)
# What is so "in the tutorial" or "in my dream" is not so here.
FICTIONS = concepts(
    "tutorial example novel story book film game dream sample article post blog video textbook paper scenario exercise "
    "screenshot simulation essay theory template manual guide old previous former last"
)
# Text that is introduced as one of these is somebody else's.
DOCUMENTS = forms(
    "page webpage website site email e-mail mail message letter article post comment review log logs output error "
    "trace traceback diff snippet document doc file readme text transcript thread ticket reply response result results "
    "config draft essay paragraph memo notice newsletter"
)
_TROUBLE = """
broken break broke fail failure crash error bug flaky slow stuck hang hung timing wrong weird odd strange blank empty
mess messy nuts crazy annoying stupid dumb rubbish nightmare pain painful awful terrible horrible useless ugly down
outage leak panic exception screaming complain complaint problem issue trouble missing glitch stutter lag laggy freeze
"""
_FEELING = """
happy glad sad tired exhausted bored hungry sleepy excited exciting confused curious angry cross upset worried nervous
anxious stressed stress proud grateful thankful lucky blessed thrilled stoked pumped sorry overwhelmed frustrated
hopeful optimistic amazed impressed sick fine feel feeling mood vibe cried cry laugh smile joy happiness great good nice
cool perfect awesome lovely brilliant amazing wonderful fantastic beautiful gorgeous incredible fun funny cute sweet
special inspiring inspire inspiration motivating motivate motivation rewarding powerful important interesting tough hard
easy difficult bad worse worst best better worth true sure right real rough wild insane magical peaceful calm calming
relaxing refreshing fulfilling meaningful positive negative strong brave vital key crucial essential precious stunning
adorable delicious yummy tasty blast cherish appreciate appreciated appreciation enjoy thanks thank cheers congrats
congratulations bye goodbye welcome luck hope wish wait care matter mean sound seem look encouraging encouragement
helpful help kind passionate passion determined lot lots ton bit blessing
"""
_ABSTRACT = """
life thing stuff way time day moment minute second idea point question sense reason chance journey experience world folk
guy man part side kind sort difference impact effort step progress challenge dream goal memory thought mind heart soul
spirit energy peace love faith strength courage confidence comfort support advice tip word story chat talk conversation
photo picture pic shot news change start end rest break morning afternoon evening night week month year today fact case
purpose growth success adventure opportunity bond beauty nature space place everything something future past need deal
shame stretch touch try go look pleasure wonder while age ages means enough next last long little big small new old
whole half real quick soon later together alone much well never sometimes far close early late ready able done possible
different certain few plenty bunch couple top bottom front line piece note update heartbeat ping pong test mistake hurry
dash catch exactly indeed noted understood fair nevermind nvm ta ha hm omg wtf
"""
_ORDINARY = """
able access accident account action activity actor address admin adult agency agenda agent agreement air airline airport
alarm album alert allotment analysis analytics animal anniversary announcement answer api appointment approach archive
area argument arm army art article artist assistant attachment attempt audience audit author autumn average award baby
background backend backlog backup bag balance balancer ball band bank banner bar barn baseball basket basketball batch
bath bathroom battery beach bean bear bed bedroom bedtime beef beer beginner behaviour bike bin bird birthday biscuit
block blog blood board boat body bonus border bottle bowl box boy brain branch brand bread breakfast bridge broadband
broker browser bucket budget building bundle business butter button cable cafe cake calculator calendar camera campaign
cancer candidate capacity captain card career carpet carrier cart cash cat catalogue category centre center certificate
chain chair channel chapter character charity chart cheap checkout cheese chess chicken chocolate choir church cinema
city class classic classroom cleaner client clinic clock clothes cloud club cluster coach coast coat code codebase
coffee cold collection college column command comment committee community competition complex component computer concert
concurrency condition conference console contact container content context contract control convention cookie copy core
corner cost cottage council counter country course court coverage craft credit crew crowd culture cup currency curry
custom customer cutover dairy dashboard data dataset deadline debt decision deck degree delivery demo department deposit
description desk desktop dessert detail device diet dinner direction director directory disk discount dish dissertation
distance document dog domain door dose download drawer dress drink drop drug ear economy edge education egg election
electric electricity employee endpoint engine entry equipment estimate event exam example exercise extension extra eye
face factory family fan farm fashion fast fat festival fiction field figure file filter finance fire fish fiscal fitness
flag flat flight floor flow flower folder font food foot football forest form format free freeze fridge frontend fruit
fuel full function fund furniture gallery game gap garage garden gas gate gateway general gift girl glass gluten golf
government grade graph grass group guest guitar gym habit hair hall hand handover hardware hat head header health
healthy heavy height high hill history hobby homework horse hospital hot hotel house huge human ice icon identity image
incident index industry information input instance instruction instrument insurance integration interest interface
intern internet interval interview inventory investment island item jacket jazz journal juice junior keyboard kitchen
knee lab label lake landlord language laptop large latency laundry law layout leader league lease lecture leg legacy
legal lesson letter library lift limit link literature load loan local location lock logo loop low lunch machine
magazine mailbox maintenance management manual map marathon market marketing master match material math maths meal meat
media medical medium member menu method metric middle migration milestone milk mirror mission mode model modern module
money monitor mortgage motor mountain mouse museum music nap nation native natural neighbourhood neighborhood network
newsletter newspaper node noise normal north south east west notebook notification novel nursery nut object ocean offer
office officer offsite oil onboarding online operation order organisation organization outdoor outside oven package page
paint painting pan panel paper paragraph parcel park parking party passport password pasta patch path patient pattern
payment payroll peanut pen pension pepper percent performance permission personal pet pharmacy phase photography
physical piano pie pill pipeline pizza plane planet planning plant plastic plate player playlist plot pod podcast poem
poetry police pool poor popular pork port portal position pot potato pottery pound practice premium prescription
presentation president pressure primary printer priority privacy prize procedure product profile profit program project
promotion prompt property proposal protein prototype pub pull puppy purchase puzzle quality quarter query queue quiet
quiz rabbit race radio rain range ratio receipt recipe record recovery reference refund region registry relationship
relay remote rental replica request reservation resource restaurant result retro revenue review rice rich ring risk
river road rock roof room root round route row rowing rugby runtime safe safety salad sale sales salt sample sandwich
sauce saving scan scene schema school science scope score screen script scrum sea season seat secret section security
seed senior sensor sentence series server shape sheet shelter shelf shift shirt shoe shopping shower signal simple site
skill skin sky snack snapshot snow soccer social sofa software song soup source speaker spec speech speed spicy spider
sport spreadsheet spring sprint square stable staff staging standard star statement station step stock stone storage
strategy stream street strict structure studio style subject sugar summary summer sun sunset supplement surgery survey
sweet swimming symbol syntax table tag tank target task taste tax tea technical technology television template tennis
term terminal text theatre theater theme therapy thesis thread threshold ticket timeout timer timezone tiny title toast
token tomato tooth teeth topic tour tournament town toy tracker tracking traffic trail training transaction tree trial
trip truck tutor tv unit university upload uptime url usage van variable vegetable vet video view village violin visa
visitor vitamin voice volume wall wallet warehouse warm water wave weather web wedding wheel wide wifi wine winter woman
man wood worker workflow workout workshop writing yard yoga young youth zone zoo rent contractor engineer nightly
stand-up on-call ci qa pr ui ux id os app bill oat rye plum tart soft loud dirty dry wet fresh empty various people
connection busy wiki mockup spare emergency pocket afraid scared previous former current actual proper upper lower older
younger oldest youngest newer latest tall thin thick
"""
TROUBLE, FEELING, ABSTRACT = concepts(_TROUBLE), concepts(_FEELING), concepts(_ABSTRACT)
# Words that tell nothing about what a sentence is about.
VAGUE = FEELING | ABSTRACT
ORDINARY = VAGUE | TROUBLE | GENERIC | ATTRIBUTES | PEOPLE | SEVERAL | WHOLES | FICTIONS | concepts(_ORDINARY)
ORDINARY |= concepts(" ".join(DOCUMENTS))
