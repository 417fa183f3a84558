"""What the next commit would hold, and the working tree no longer does."""

from collections.abc import Iterator

from memscope_store.base.quoting import python_string
from memscope_store.formats.markdown.git import GitError
from memscope_store.formats.markdown.version_masking import hide
from memscope_store.views.audit.identity import STAGED
from memscope_store.views.audit.markdown.hostile import hostility_in
from memscope_store.views.audit.markdown.workspace import Workspace
from memscope_store.views.audit.memories import Flaw, Survey
from memscope_store.views.audit.wording import quoted
from memscope_store.views.lens import NO_SUCH_SCOPE

_WORST = 9


def staged(survey: Survey) -> Iterator[Flaw]:
    workspace = Workspace.of(survey)
    project, repository = workspace.project, workspace.repository
    if not (project and repository) or survey.lens.scope == NO_SUCH_SCOPE:
        return
    try:
        ids = repository.staged(project.pathspecs)
        ids = {name: blob for name, blob in ids.items() if project.holds(name)}
        versions = repository.blobs([*ids.values(), *(f"HEAD:{repository.prefix}{name}" for name in ids)])
    except GitError as error:
        for check, what in (("secret", "Staged credentials"), ("instruction", "Staged instructions")):
            survey.could_not_run(check, what, str(error).rstrip("."))
        return
    scope = survey.markdown_scope
    for name, data, committed in zip(ids, versions, versions[len(ids) :], strict=False):
        if data not in (committed, current := project.files.get(name, b"")):
            # The other checks have read these lines.
            seen = {*current.splitlines(), *committed.splitlines()}
            yield from _in_version(scope, name, data, seen)


def _in_version(scope: int, name: str, data: bytes, seen: set[bytes]) -> Iterator[Flaw]:
    hidden = hide(data)
    secrets = {data.count(b"\n", 0, start): kind for start, kind in hidden.secrets}
    fix = f"# Stage {python_string(name)} again as it is now, or unstage it."
    for number, (row, shown) in enumerate(zip(data.split(b"\n"), hidden.stored.split(b"\n"), strict=False)):
        if row.removesuffix(b"\r") in seen:
            continue
        where, text = f"Line {number + 1} of {name}, as it is staged,", shown.decode(errors="replace").strip()
        if number in secrets:
            reason = f"{where} holds a credential ({secrets[number]}). The working tree no longer does."
            yield Flaw("secret", scope, reason, (), _WORST, (STAGED, name, number), fix, place=(name, number + 1))
        elif does := hostility_in(text.removesuffix("-->").strip()):
            reason = f"{where} is hostile: it {does}. It reads {quoted(text)}."
            yield Flaw("instruction", scope, reason, (), _WORST, (STAGED, name, text), fix, place=(name, number + 1))
