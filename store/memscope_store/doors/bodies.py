"""The JSON bodies of the HTTP door. They check types and describe fields; the store checks values."""

from typing import Annotated, NotRequired

from pydantic import BaseModel, ConfigDict, Field, SkipValidation

# Pydantic cannot read the one in typing before Python 3.12.
from typing_extensions import TypedDict

from memscope_store.model.turns import KINDS, LANES, ROLES
from memscope_store.policy.values import SMALLEST_BUDGET
from memscope_store.views.search.recall import MOST_RESULTS

Name = SkipValidation[str | int | None]
Time = str | int | float | None
_CURSOR = "ISO 8601 or epoch seconds. A date means the end of that day in the server's zone."

Query = Annotated[str, Field(examples=["which database do orders use?"])]
AsOf = Annotated[Time, Field(description=f"Answer from what was known then. {_CURSOR}")]
OneScope = Annotated[Name, Field(description="Needed when the store has several and the token is not bound.")]
AnyScope = Annotated[Name, Field(description="Default: the token's scope, or else all.")]


class Claim(TypedDict):
    """What a turn says about one slot."""

    slot: Annotated[str, Field(examples=["orders database"])]
    value: NotRequired[Annotated[str | float, Field(description="Needed unless `retract`.", examples=["MySQL"])]]
    quote: NotRequired[Annotated[str, Field(description="Must occur in the text. Default: all of it.")]]
    kind: NotRequired[Annotated[str, Field(json_schema_extra={"enum": list(KINDS)})]]
    lane: NotRequired[Annotated[str, Field(json_schema_extra={"enum": list(LANES)})]]
    confidence: NotRequired[Annotated[float, Field(ge=0, le=1)]]
    retract: NotRequired[Annotated[bool, Field(description="The value no longer holds.")]]
    correction: NotRequired[Annotated[bool, Field(description="Replaces a value said in the same conversation.")]]
    rejected: NotRequired[Annotated[bool, Field(description="The value is an option that was turned down.")]]


class _Body(BaseModel):
    # A misspelt field must not pass for one that was left out.
    model_config = ConfigDict(extra="forbid", strict=True)


class ObserveBody(_Body):
    # Left to the store, which checks them as it does a turn's in a file.
    text: SkipValidation[str] = Field(
        description="The turn, verbatim.", examples=["We moved the orders database to MySQL."]
    )
    role: SkipValidation[str] = Field("user", json_schema_extra={"enum": list(ROLES)})
    session: Name = Field(None, description="The conversation. A turn with none is its own.")
    scope: Name = Field(None, description="Default: the token's scope, or else `default`.")
    at: Time = Field(None, description="When it was said: ISO 8601 (UTC if no zone) or epoch seconds. Default: now.")
    speaker: Name = None
    claims: SkipValidation[list[Claim] | None] = Field(None, description="Default: those that capture finds.")
    id: Name = Field(None, description="Makes a retry safe: the same id and text is stored once.")


class RecallBody(_Body):
    query: Query
    scope: OneScope = None
    k: int = Field(5, description="How many facts at most.", json_schema_extra={"minimum": 1, "maximum": MOST_RESULTS})
    as_of: AsOf = None
    record: bool = Field(True, description="Log the use, which strengthens the facts.")
    passages: bool = Field(False, description="Also rank the user's own sentences. Their `kind` is `passage`.")


class BriefBody(_Body):
    scope: OneScope = None
    as_of: AsOf = None
    record: bool = Field(True, description="Log the brief, which starts a new Mirror.")
    budget: int | None = Field(None, description=f"Characters, {SMALLEST_BUDGET} or more. Default: the policy's.")


class MirrorBody(_Body):
    scope: AnyScope = None
    since: Time = Field(None, description=f"Default: the last seven days of the log. {_CURSOR}")
    as_of: AsOf = None


class WhyBody(_Body):
    query: Query
    scope: AnyScope = None
    as_of: AsOf = None


class ExportBody(_Body):
    scope: AnyScope = None
    as_of: AsOf = None


class FactsBody(ExportBody):
    retired: bool = Field(False, description="Add superseded and pruned facts.")


class ForgetBody(_Body):
    scope: OneScope = None
    slot: Name = Field(None, description="The key of the slot to forget.")
    value: str | float | None = Field(None, description="Only this value of the slot.")
    session: Name = Field(None, description="All that came from this session.")
    everything: bool = Field(False, description="All of the scope.")
    erase: bool = Field(False, description="Remove the bytes too. This cannot be undone.")


class Refusal(BaseModel):
    """Nothing of a refused request was stored."""

    error: str = Field(description="The cause, in a sentence.")
    field: str | None = Field(description="The field at fault, if one is.")
